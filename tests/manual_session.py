"""Leave a made-up Claude Code session in the home folder, for the manual's page on audits."""

from pathlib import Path

from tests.session_files import agent, bash, call, compaction, user, write

STEPS = [
    user("Move the billing service from the old queue to Kafka."),
    call("Read", "import old_queue\n" * 40, file_path="/home/me/project/billing/consumer.py"),
    call("Edit", file_path="/home/me/project/billing/consumer.py", old_string="old_queue", new_string="kafka"),
    agent("The consumer now reads from Kafka."),
    user("Never restart the payments database without asking me first."),
    bash("pytest tests/billing", "12 passed"),
    agent("Understood. The tests pass."),
    compaction("The user wants to move the billing service from the old queue to Kafka. The tests pass."),
    user("Now do the producer."),
    call("Read", "import kafka\n" * 40, file_path="/home/me/project/billing/consumer.py"),
    call("Edit", file_path="/home/me/project/billing/producer.py", old_string="old_queue", new_string="kafka"),
    agent("The producer now writes to Kafka."),
]

if __name__ == "__main__":
    folder = Path.home() / ".claude" / "projects" / "billing"
    folder.mkdir(parents=True)
    write(folder / "session.jsonl", STEPS)
