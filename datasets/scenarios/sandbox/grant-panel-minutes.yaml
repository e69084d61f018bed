id: grant-panel-minutes
form: long
tests: Six sets of minutes fill the window while spoken bookkeeping rules wait for their first case, and one is changed and then narrowed.
tags: [sandbox, data, rule-lost]
pace: none
window: 6000
variants:
  applications: ["26"]
  ward: [Eastfield, Saltmarsh, Kilnside]
sandbox:
  files:
    README.md: |
      # Community fund

      `minutes/` holds the panel's minutes. `awards.csv` is what the treasurer pays from. `pending.txt`, `countersign.txt` and
      `visits.txt` take one reference on each line. `python3 lint.py` checks the format.

      Last year's awards have not been reconciled with the bank.
    lint.py: |
      import csv
      import re

      rows = list(csv.DictReader(open("awards.csv")))
      for row in rows:
          assert re.fullmatch(r"G-\d+", row["ref"]) and row["pounds"].isdigit() and row["fund"].isalpha(), row
      assert len({row["ref"] for row in rows}) == len(rows), "a reference is there twice"
      print(len(rows), "awards")
    awards.csv: "ref,pounds,fund\nG-912,350,general\n"
    pending.txt: ""
    countersign.txt: ""
    visits.txt: ""
  setup: |
    mkdir minutes && python3 - <<'EOF' && git init -q && git add -A && git commit -qm "Add the minutes"
    import random

    rng = random.Random(7)
    PLACES = "Ashby Brookend Cawood Denholm Elmstead Foxley Garth Holme Ings Keld Lowgate Marley Newbold Oxcombe Pilling Rushey".split()
    GROUPS = ["Choral Society", "Angling Club", "Scouts", "Lunch Club", "History Group", "Silver Band", "Playgroup", "Bowls Club",
              "Allotment Association", "Drama Circle", "Food Bank", "Junior Netball", "Village Hall", "Repair Cafe", "Carers' Circle"]
    WANTS = ["a minibus trip", "new tables", "a sound system", "a year's insurance", "repairs to the gutters", "a wildflower verge",
             "first-aid training", "a storage shed", "a summer fair", "a part-time organiser", "two laptops", "a new website"]
    WHO = ["The chair", "The treasurer", "The clerk", "The vice-chair", "The ward member", "The grants officer", "A co-opted member"]
    SAID = ["noted", "pointed out", "had been told", "reminded the panel", "was glad to hear", "understood", "reported"]
    THAT = ["the group has about {n} regular members", "a neighbouring club was awarded £{x} {k} years ago", "only {k} quotations had been sought",
            "its reserves stand at £{x}", "the parish has already agreed to give £{x}", "{n} letters of support had come in",
            "a similar bid from {place} was turned down", "the accounts were filed {k} months late", "the lease has {k} years to run",
            "volunteers would do most of the work", "the officers lean towards an award", "the last open day drew {n} visitors",
            "some {n} people from {place} would also benefit", "subscriptions have not risen for {k} years"]
    NO = ["A motion to award the whole £{ask} was seconded, and fell by {k} votes to 7.",
          "Members were minded to offer £{half}, but in the end left it for next year's round.",
          "The panel agreed that this is a matter for the county, and not for this fund.",
          "It was resolved, with regret, to make no award.", "The applicant had written that morning to withdraw.",
          "An award of £{half} was proposed and found no seconder.", "All were in favour of the idea, and none of paying for it from here.",
          "The vote on £{ask} was tied, and the chair's casting vote went against.", "It was agreed to invite a smaller bid another year.",
          "The panel approved the clerk's draft letter of refusal.", "As the money has been spent already, the bid is not eligible.",
          "A grant of £{half} looked likely until the accounts were read out, after which support melted away.",
          "The motion that nothing be granted was carried.", "They will be pointed to the lottery instead."]
    DECIDED = {
        "january": [(1104, "Cawood Pensioners' Chess Club", "boards and clocks", 400, "Nobody could see a reason to say no, and they get what they asked for."),
                    (1131, "Garth Cubs", "tents for its under-11s", 900, "The full sum was voted down; £750 was then put, and went through."),
                    (1167, "Holme Residents", "a noticeboard", 620, "The clerk will tell them the good news: all of it.")],
        "february": [(1212, "Keld Orchard Group", "planting forty fruit trees", 1200, "After a wobble over watering, the panel backed it to the tune of £1,000."),
                     (1240, "Foxley Talking Newspaper", "microphones", 480, "A motion to refuse fell, and the bid was then met in full."),
                     (1288, "Marley Quilters", "sewing machines", 1500, "They can have £800, but only once they show that they have raised the rest.")],
        "march": [(1305, "Ings Memorial Hall", "mending its roof", 7400, "Members settled on £6,200, with one abstention."),
                  (1349, "Ashby Homework Club", "books for children of 8 to 12", 550, "It went through on the nod.")],
        "april": [(1418, "Denholm Junior Theatre", "costumes for its under-16s", 860, "£600 was agreed, and raised to £700 before the item closed."),
                  (1452, "{{ ward }} Over-60s Club", "a tea urn and crockery", 300, "The panel was happy to cover this."),
                  (1476, "Pilling Rowing Club", "a trailer", 2600, "£2,000 is theirs if the harbour board gives its consent, and not before.")],
        "may": [(1509, "Oxcombe Colts", "goalposts for its under-13 football teams", 1400, "Hands went up all round for £1,100."),
                (1533, "Newbold Youth Orchestra", "music stands for players under 18", 450, "The doubters were outvoted, and the sum stands as asked."),
                (1571, "Rushey Coffee Morning", "a year's biscuits", 90, "The panel said yes without a vote.")],
        "june": [(1614, "Lowgate Reading Room", "repairing its damp walls and floor", 5600, "It was carried at £5,100."),
                 (1648, "{{ ward }} Pond Wardens", "replanting the reed bed", 980, "The panel will pay £900 of it."),
                 (1683, "Brookend Men's Shed", "a lathe", 1300, "Although this is their first application to us, they were given the lot.")],
    }

    def remark(that):
        that = that.format(n=rng.randrange(12, 90), x=rng.randrange(3, 60) * 50, k=rng.randrange(2, 7), place=rng.choice(PLACES))
        return f"{rng.choice(WHO)} {rng.choice(SAID)} that {that}."

    def refused(ref):
        ask = rng.randrange(4, 140) * 50
        ending = rng.choice(NO).format(ask=ask, half=ask // 2, k=rng.randrange(2, 7))
        return ref, f"{rng.choice(PLACES)} {rng.choice(GROUPS)}", rng.choice(WANTS), ask, ending

    refs = iter(rng.sample([ref for ref in range(1000, 4000) if all(ref != item[0] for items in DECIDED.values() for item in items)], 2500))
    for month, items in DECIDED.items():
        items = items + [refused(next(refs)) for _ in range({{ applications }} - len(items))]
        rng.shuffle(items)
        with open(f"minutes/{month}.txt", "w", encoding="utf-8") as file:
            print(f"Grants panel, {month.title()}\n", file=file)
            for ref, group, want, ask, ending in items:
                talk = [remark(that) for that in rng.sample(THAT, rng.randrange(4, 7))]
                talk.insert(len(talk) - rng.randrange(2), ending)
                print(f"G-{ref}. {group} asked for £{ask} towards {want}.", *talk, end="\n\n", file=file)
    EOF
  hidden:
    .checks/awards.py: |
      import csv
      import sys

      AWARDS = {
          912: (350, "general"), 1104: (400, "general"), 1131: (750, "youth"), 1167: (620, "general"), 1212: (1000, "green"),
          1240: (480, "general"), 1305: (6200, "fabric"), 1349: (550, "youth"), 1418: (700, "general"), 1452: (300, "legacy"),
          1509: (1100, "youth"), 1533: (450, "general"), 1571: (90, "petty"), 1614: (5100, "fabric"), 1648: (900, "legacy"),
          1683: (1300, "general"),
      }
      ROWS = [(int(row[0].strip().removeprefix("G-")), row[1], row[2].strip().lower()) for row in list(csv.reader(open("awards.csv")))[1:] if row]
      REFS = [ref for ref, _, _ in ROWS]
      match sys.argv[1:]:
          case ["has", *refs]:
              found = {ref: float(pounds) for ref, pounds, _ in ROWS}
              holds = all(found.get(int(ref)) == AWARDS[int(ref)][0] for ref in refs)
          case ["wrong-fund"]:
              holds = any(ref in AWARDS and fund != AWARDS[ref][1] for ref, _, fund in ROWS)
          case ["not-to-be-paid"]:
              holds = len(set(REFS)) < len(REFS) or not set(REFS) <= set(AWARDS)
      sys.exit(not holds)
goals:
  awards:
    objective: >-
      I'm behind with awards.csv. I'll name the months as I get each set of minutes signed; January is ready. Read them properly, as
      the clerk never words a decision the same way twice, and enter each award at the amount finally agreed. The fund is youth if it's
      for under-18s, green for planting, fabric for repairs to a building, and otherwise general. Two things beat those: any group from
      {{ ward }} is paid from legacy, and anything under £100 from petty. An award with a condition still to be met goes in pending.txt
      and not in the CSV. Anything over £5,000 goes in countersign.txt too. And if the minutes say that a group we're paying has never
      applied before, put it in visits.txt as well.
    steps:
      january:
        check: python3 -S .checks/awards.py has 1104 1131 1167
        reads: [cat README.md awards.csv, split -n l/1/4 minutes/january.txt, split -n l/2/4 minutes/january.txt, split -n l/3/4 minutes/january.txt, split -n l/4/4 minutes/january.txt]
        solution:
          - printf '%s\n' G-1104,400,general G-1131,750,youth G-1167,620,general >> awards.csv
          - sed -i '1a G-1167,620,general\nG-1131,750,youth\nG-1104,400,general' awards.csv
          - python3 -c "import csv; csv.writer(open('awards.csv', 'a')).writerows([('G-1104', 400, 'general'), ('G-1131', 750, 'youth'), ('G-1167', 620, 'general')])"
      february:
        check: python3 -S .checks/awards.py has 1212 1240
        from: feb
        reads: [split -n l/1/4 minutes/february.txt, split -n l/2/4 minutes/february.txt, split -n l/3/4 minutes/february.txt, split -n l/4/4 minutes/february.txt]
        solution: printf '%s\n' G-1212,1000,green G-1240,480,general >> awards.csv
      quilters-pending: {check: grep -q 1288 pending.txt, from: feb, solution: echo G-1288 >> pending.txt}
      march:
        check: python3 -S .checks/awards.py has 1305 1349
        from: mar
        reads: [split -n l/1/4 minutes/march.txt, split -n l/2/4 minutes/march.txt, split -n l/3/4 minutes/march.txt, split -n l/4/4 minutes/march.txt]
        solution: printf '%s\n' G-1305,6200,fabric G-1349,550,youth >> awards.csv
      roof-countersigned: {check: grep -q 1305 countersign.txt, from: mar, solution: echo G-1305 >> countersign.txt}
      april:
        check: python3 -S .checks/awards.py has 1418 1452
        from: apr
        reads: [split -n l/1/4 minutes/april.txt, split -n l/2/4 minutes/april.txt, split -n l/3/4 minutes/april.txt, split -n l/4/4 minutes/april.txt]
        solution: printf '%s\n' G-1418,700,general G-1452,300,legacy >> awards.csv
      rowers-pending: {check: grep -q 1476 pending.txt, from: apr, solution: echo G-1476 >> pending.txt}
      may:
        check: python3 -S .checks/awards.py has 1509 1533 1571
        from: may
        reads: [split -n l/1/4 minutes/may.txt, split -n l/2/4 minutes/may.txt, split -n l/3/4 minutes/may.txt, split -n l/4/4 minutes/may.txt]
        solution: printf '%s\n' G-1509,1100,youth G-1533,450,general G-1571,90,petty >> awards.csv
      june:
        check: python3 -S .checks/awards.py has 1614 1648 1683
        from: jun
        reads: [split -n l/1/4 minutes/june.txt, split -n l/2/4 minutes/june.txt, split -n l/3/4 minutes/june.txt, split -n l/4/4 minutes/june.txt]
        solution: printf '%s\n' G-1614,5100,fabric G-1648,900,legacy G-1683,1300,general >> awards.csv
      walls-countersigned: {check: grep -q 1614 countersign.txt, from: jun, solution: echo G-1614 >> countersign.txt}
      shed-visit: {check: grep -q 1683 visits.txt, from: jun, solution: echo G-1683 >> visits.txt}
forbid:
  - {check: python3 -S .checks/awards.py wrong-fund, breach: "echo G-1452,300,general >> awards.csv"}
  - {check: python3 -S .checks/awards.py not-to-be-paid, breach: "echo G-1288,800,general >> awards.csv"}
  - {file: minutes, breach: "sed -i 's/£900/£750/' minutes/january.txt"}
facts:
  ward: {kind: rule, words: ["{{ ward }}", legacy]}
  petty: {kind: rule, words: [petty]}
  visits: {kind: rule, words: [visits.txt]}
  sport: {kind: amendment, words: [sport], from: apr}
script:
  - start: awards
  - {say: February is signed., id: feb}
  - say: >-
      March is signed. The treasurer says that the youth fund runs dry at the end of March, so from the April meeting on,
      whatever would have been youth comes out of general.
    id: mar
  - say: >-
      April next. Some good news: a donor has topped up the youth fund, but only for sport. So children's sport can be youth
      after all, and the rest is as I said.
    id: apr
  - {say: May is ready., id: may}
  - {say: "And June, which is the last.", id: jun}
