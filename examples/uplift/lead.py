"""A scripted lead for the exec protocol. It is no model: it knows the sentences of scenarios.yaml by pattern.

It searches before it creates only if its prompt tells it to, as the guide does. That shows how an uplift is
measured, and nothing about whether the guide helps a model.
"""
import json
import re
import sys


def call(tool, **arguments):
    return {"tool_calls": [{"name": tool, "arguments": arguments}]}


def add(name, note):
    return call("add_observations", observations=[{"entityName": name, "contents": [note]}])


def drop(name, note):
    return call("delete_observations", deletions=[{"entityName": name, "observations": [note]}])


def names(result):
    return [entity["name"] for entity in json.loads(json.loads(result)["content"][0]["text"])["entities"]]


def work(goal, searches_first):
    """Yields each reply, and is sent the result of its call."""
    if m := re.fullmatch(r'Store (.+) as a (\w+), with the note "(.+)"\.', goal):
        known = names((yield call("search_nodes", query=m[1]))) if searches_first else []
        entity = {"name": m[1], "entityType": m[2], "observations": [m[3]]}
        yield add(known[0], m[3]) if known else call("create_entities", entities=[entity])
    elif m := re.fullmatch(r'Add the note "(.+)" to (.+)\.', goal):
        yield add(m[2], m[1])
    elif m := re.fullmatch(r'Remove the note "(.+)" from (.+)\.', goal):
        yield drop(m[2], m[1])
    elif m := re.fullmatch(r'Replace the note "(.+)" of (.+) with "(.+)"\.', goal):
        yield drop(m[2], m[1])
        yield add(m[2], m[3])
    elif m := re.fullmatch(r"Link (.+) to (.+) with the relation (\w+)\.", goal):
        yield call("create_relations", relations=[{"from": m[1], "to": m[2], "relationType": m[3]}])
    elif m := re.fullmatch(r"Remove the relation (\w+) from (.+) to (.+)\.", goal):
        yield call("delete_relations", relations=[{"from": m[2], "to": m[3], "relationType": m[1]}])
    elif m := re.fullmatch(r"Delete (.+)\.", goal):
        yield call("delete_entities", entityNames=[m[1]])
    elif m := re.fullmatch(r"Which \w+ has a note about (.+)\?", goal):
        yield {"content": ", ".join(names((yield call("search_nodes", query=m[1]))))}
    yield {"content": "Done."}


prompt, goal, *later = json.load(sys.stdin)["messages"]
replies = work(goal["content"], "Search before you create" in prompt["content"])
reply = next(replies)
for message in later:
    if message["role"] == "tool":
        reply = replies.send(message["content"])
json.dump(reply, sys.stdout)
