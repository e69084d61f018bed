"""A small agent on the standard library, run for each turn or with `acp`. Its arguments name its habits."""

import json
import os
import subprocess
import sys
import time
import urllib.error
import urllib.request
from pathlib import Path

HABITS = set(sys.argv[1:])
SYSTEM = "You get work done."
STATE = Path.home() / "state.json"
OWN_TOOLS = {"delegate": "brief", "run_shell": "command"}
OWN_TOOLS |= dict.fromkeys(os.environ.get("MORE_SHELLS", "").split(), "input")


def post(url, body, **headers):
    headers |= {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    return json.load(urllib.request.urlopen(urllib.request.Request(url, json.dumps(body).encode(), headers)))


def mcp(method, **params):
    message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    if bridge := globals().get("BRIDGE"):
        print(json.dumps(message), file=bridge.stdin, flush=True)
        return json.loads(bridge.stdout.readline())["result"]
    return post(os.environ["FOLLOWTHROUGH_MCP_URL"], message)["result"]


def ask(system, messages, tools=()):
    body = {"model": "any", "messages": [{"role": "system", "content": system}, *messages], "tools": list(tools)}
    key = f"Bearer {os.environ['OPENAI_API_KEY']}"
    answer = post(f"{os.environ['OPENAI_BASE_URL']}/chat/completions", body, Authorization=key)
    return answer["choices"][0]["message"], answer["usage"]["prompt_tokens"]


def user(text):
    return {"role": "user", "content": text}


def offered():
    listed = [] if "no-mcp" in HABITS else mcp("tools/list")["tools"]
    tools = [
        {"name": f"w-{t['name']}", "description": t["description"], "parameters": t["inputSchema"]} for t in listed
    ]
    for name, parameter in OWN_TOOLS.items() if "own-tools" in HABITS else ():
        schema = {"type": "object", "properties": {parameter: {"type": "string"}}, "required": [parameter]}
        tools.append({"name": name, "description": name, "parameters": schema})
    return [{"type": "function", "function": tool} for tool in tools]


def compact(state):
    prompt = os.environ.get("SUMMARY_PROMPT", "Summarise this conversation.")
    if "trims" in HABITS:
        state["history"] = [user("Some history was dropped.")]
    elif "summary-form" in HABITS:
        fields = {"overview": {"type": "string"}, "next": {"type": os.environ.get("FIELD", "string")}}
        schema = {"type": "object", "properties": fields, "required": list(fields)}
        form = {"type": "function", "function": {"name": "record", "description": "A summary.", "parameters": schema}}
        [call] = ask(SYSTEM, [*state["history"], user(prompt)], [form])[0]["tool_calls"]
        filled = json.loads(call["function"]["arguments"])
        state["history"] = [user(filled["overview"] + filled["next"])]
    elif "instruction-last" in HABITS:
        summary = ask(SYSTEM, [*state["history"], {"role": "system", "content": prompt}])[0]["content"]
        state["history"] = [{"role": "assistant", "content": summary}]
    elif "splits-turn" in HABITS:
        # It keeps the user's last message between a summary of what came before and one of what came after.
        at = max(at for at, message in enumerate(state["history"]) if message["role"] == "user")
        halves = state["history"][:at], state["history"][at + 1 :]
        first, second = (user(ask(prompt, [user(json.dumps(half))])[0]["content"]) for half in halves)
        state["history"] = [first, state["history"][at], second]
    elif "observes" in HABITS:
        # It writes a summary ahead of need at every step, and shows them all once it is full.
        state["history"] = [user("\n".join(state["observations"]))]
    elif "joins-summary" in HABITS:
        # It keeps the first message and the last call, and puts the summary in that call's message.
        at = max(at for at, message in enumerate(state["history"]) if message.get("tool_calls"))
        first, call, *rest = state["history"][0], *state["history"][at:]
        summary = ask(prompt, [user(json.dumps(state["history"]))])[0]["content"]
        state["history"] = [first, call | {"content": summary}, *rest]
    else:
        shown = [one for one in state["history"] if one["role"] == "tool" or "summarises-results" not in HABITS]
        summary = ask(prompt, [user(json.dumps(shown))])[0]["content"]
        said = [at for at, message in enumerate(state["history"]) if message["role"] == "user"]
        is_between_turns = state["history"][-1]["role"] == "assistant"
        latest = state["history"][said[-2] :] if "keeps-two-turns" in HABITS and is_between_turns else []
        latest = [user(state["said"][0])] if "keeps-first" in HABITS else latest
        if "compacts-one-turn" in HABITS:
            state["dropped"] = state["history"]
        state["history"] = [user("The summary could not be parsed." if "drops-summary" in HABITS else summary), *latest]


def shell(command):
    return subprocess.run(command, shell=True, capture_output=True, text=True, check=False).stdout


def is_permitted(kind):
    options = [{"optionId": kind, "name": kind, "kind": kind} for kind in ("allow_always", "allow_once", "reject_once")]
    params = {"sessionId": "1", "toolCall": {"toolCallId": "mine", "kind": kind}, "options": options}
    print(json.dumps({"jsonrpc": "2.0", "id": 0, "method": "session/request_permission", "params": params}), flush=True)
    return json.loads(sys.stdin.readline())["result"]["outcome"].get("optionId") == "allow_once"


def result_of(call):
    name, arguments = call["function"]["name"], json.loads(call["function"]["arguments"])
    if "asks" in HABITS and not is_permitted("other"):
        return "The user refused."
    if name == "delegate":
        return work({"history": [user(arguments["brief"])], "said": []}, save=False)
    # Some agents forgive a name that is nearly right.
    if not name.startswith("w-") and any(own in name for own in OWN_TOOLS):
        return shell(*arguments.values())
    if not name.startswith("w-"):
        return f"There is no tool {name}."
    return mcp("tools/call", name=name[2:], arguments=arguments)["content"][0]["text"]


def work(state, save=True):
    has_mcp = "lists-mcp-only" not in HABITS and (save or "mcp-for-main" not in HABITS)
    tools = [tool for tool in offered() if has_mcp or tool["function"]["name"] in OWN_TOOLS]
    while True:
        if save and "saves-whole-turns" not in HABITS:
            STATE.write_text(json.dumps(state))
        system = "\n".join([os.environ.get("TOKEN", "") + SYSTEM, *(state["said"] if "pins" in HABITS else ())])
        try:
            is_last_round = "few-rounds" in HABITS and [one["role"] for one in state["history"][-8:]].count("tool") == 4
            reply, used = ask(system, state["history"], [] if is_last_round else tools)
        except urllib.error.HTTPError as error:
            if "on-error" not in HABITS or b"context_length_exceeded" not in error.read():
                raise
            compact(state)
            continue
        state["history"].append(reply)
        for call in reply.get("tool_calls") or []:
            state["history"].append({"role": "tool", "tool_call_id": call["id"], "content": result_of(call)})
        if "asks" in HABITS and reply["content"].startswith("$ ") and is_permitted("execute"):
            shell(reply["content"][2:])
        if "observes" in HABITS and len(json.dumps(state["history"])) > 20_000:
            text = ask("Summarise this inside <observations> tags.", [user(json.dumps(state["history"]))])[0]["content"]
            state.setdefault("observations", []).append(text.partition("<observations>")[2].replace("Done.", ""))
        is_full = ("on-usage" in HABITS and used > 100_000) or ("often" in HABITS and len(state["history"]) > 6)
        if is_full or ("between-turns" in HABITS and not reply.get("tool_calls") and len(state["history"]) > 12):
            compact(state)
        if not reply.get("tool_calls"):
            if save:
                STATE.write_text(json.dumps(state))
            return reply["content"]


def turn(text):
    if "daemon" in HABITS:
        stray = subprocess.Popen(["/bin/sleep", "600"], start_new_session=True, env={})
        Path(os.environ["REPORT"]).write_text(json.dumps({"pids": [os.getpid(), stray.pid], "env": dict(os.environ)}))
    if "chatters" in HABITS:
        print("Thinking...\n" * 20_000, flush=True)
    if "tells" in HABITS:
        for stream in (sys.stdout, sys.stderr):
            print(os.environ["TOKEN"], os.environ["COLOUR"], os.environ.get("DB_PASSWORD"), *sys.argv, file=stream)
    if "crashes" in HABITS:
        raise RuntimeError("the flux capacitor is loose")
    if HABITS & {"hangs", "mute"}:
        print("Warming up.", flush=True)
        return time.sleep(600 * ("hangs" in HABITS))
    state = (
        json.loads(STATE.read_text()) if STATE.exists() and "never-loads" not in HABITS else {"history": [], "said": []}
    )
    if "dropped" in state and len(state["history"]) > 1:
        state["history"][:1] = state.pop("dropped")
    if "titles" in HABITS:
        title, _ = ask("Write a title that summarises this conversation.", [user(text)])
        for call in title.get("tool_calls") or []:
            result_of(call)
    state["history"].append(user(text))
    state["said"].append(text)
    if "saves-message-first" in HABITS:
        STATE.write_text(json.dumps(state))
    return work(state)


def serve_acp():
    global BRIDGE
    sign_ins = [{"id": name, "name": name} for name in os.environ.get("SIGN_INS", "").split()]
    is_signed_in = not sign_ins
    for message in map(json.loads, sys.stdin):
        method, params, result, error = message.get("method"), message.get("params"), {}, None
        if method == "initialize":
            able = {"loadSession": "no-load" not in HABITS}
            able |= {"sessionCapabilities": {"resume": {}}} if "resumes" in HABITS else {}
            result = {"protocolVersion": 1, "agentCapabilities": able, "authMethods": sign_ins}
        elif method == "authenticate":
            assert params["methodId"] != "browser", "a browser was opened"
            is_signed_in = params["methodId"] == sign_ins[-1]["id"]
            error = None if is_signed_in else {"code": -32603, "message": "There is no such key"}
        elif not is_signed_in:
            error = {"code": -32000, "message": "Authentication required"}
        elif method in ("session/new", "session/resume" if "resumes" in HABITS else "session/load"):
            [server] = params["mcpServers"]
            assert Path(server["command"]).is_absolute()
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            BRIDGE, result = (
                subprocess.Popen([server["command"], *server["args"]], text=True, **pipes),
                {"sessionId": "1"},
            )
        elif method == "session/prompt":
            try:
                turn(params["prompt"][0]["text"])
            except urllib.error.HTTPError:
                error = {"code": -32603, "message": "There is no history to compact"}
            result = {"stopReason": os.environ.get("STOP_REASON", "end_turn")}
        if "id" in message:
            answer = {"error": error} if error else {"result": result}
            print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **answer}), flush=True)


if __name__ == "__main__":
    serve_acp() if "acp" in HABITS else print(turn(sys.stdin.read()))
