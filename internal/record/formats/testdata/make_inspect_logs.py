"""Writes inspect.json.gz and inspect.eval with Inspect's mock model. Run it here, after `pip install inspect_ai`."""
import gzip
import pathlib
import tempfile

import inspect_ai
from inspect_ai.agent import as_tool, react
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import includes
from inspect_ai.tool import ToolError, tool

MODEL = "mockllm/model"


@tool
def count():
    async def execute(shelf: str):
        """Counts the jars on a shelf.

        Args:
            shelf: The shelf's name.
        """
        if shelf == "attic":
            raise ToolError("There is no attic.")
        return "jar " * 40  # long enough to become an attachment

    return execute


def reply(messages, tools, *_):
    """Calls a tool that fails and then a subagent, whose own call is only among the events."""
    is_helper = "helper" not in [t.name for t in tools]
    script = [("count", {"shelf": "attic"}), ("helper", {"input": "Look in the cellar."}), ("submit", {"answer": "40"})]
    if is_helper:
        script = [("count", {"shelf": "cellar"}), ("submit", {"answer": "forty"})]
    output = ModelOutput.for_tool_call(MODEL, *script[sum(m.role == "assistant" for m in messages)])
    output.usage = ModelUsage()  # or the mock would download a tokenizer
    return output


here = pathlib.Path.cwd()
for kind in ("json", "eval"):
    helper = react(name="helper", description="Looks elsewhere.", tools=[count()])
    task = inspect_ai.Task(
        dataset=[Sample("Count the jars.", target="40", id="jars"), Sample("Count the tins.", target="7", id=2)],
        solver=react(tools=[count(), as_tool(helper)]), scorer=includes(), epochs=2, name="pantry")
    with tempfile.TemporaryDirectory() as logs:
        log, = inspect_ai.eval(task, model=get_model(MODEL, custom_outputs=reply), log_format=kind, log_dir=logs,
                               display="none", max_samples=1)
        assert log.status == "success", log.error
        written = pathlib.Path(log.location).read_bytes()
    if kind == "json":
        (here / "inspect.json.gz").write_bytes(gzip.compress(written, mtime=0))
    else:
        (here / "inspect.eval").write_bytes(written)
