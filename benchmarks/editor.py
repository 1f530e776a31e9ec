"""How long the editor's page takes to answer, in headless Chromium. Run it on an idle machine."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import typer
from playwright.sync_api import sync_playwright

from benchmarks.common import ENVIRONMENT, cellpheno, print_table

FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]
# Each is timed from its start until the frame after the one that shows its result.
TIMES = """async () => {
  const pause = (ms) => new Promise((done) => setTimeout(done, ms));
  const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const times = { step: [], jump: [], save: [], refit: [] };
  async function timed(name, action) {
    const start = performance.now();
    await action();
    await painted();
    times[name].push(performance.now() - start);
    await pause(name === "save" ? 0 : 30);
  }
  await goTo(0);
  for (let frame = 1; frame < app.state.frames; frame++) await timed("step", () => goTo(frame));
  for (let turn = 1; turn <= 10; turn++) {
    await pause(200);
    pictures.clear();
    frames.clear();
    await timed("jump", () => goTo(turn * 37 % app.state.frames));
    await timed("save", accept);
    clearTimeout(refitTimer);
    await timed("refit", refit);
  }
  return times;
}"""
ACTIONS = {
    "step": "Step to the next frame",
    "jump": "Jump to a frame that was not fetched ahead",
    "save": "Save an edit",
    "refit": "Refit after it",
}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        made, probs, out = (Path(folder, f"{name}.h5") for name in ("made", "probs", "out"))
        cellpheno("simulate", "--seed", 3, "--pixel-size", 0.1, "-o", made)
        cellpheno("convnet", "apply", made, "-o", probs)
        command = ["cellpheno", "label", "--edit", str(probs), "-o", str(out)]
        with subprocess.Popen(command, stderr=subprocess.PIPE, env=ENVIRONMENT) as server:
            try:
                assert server.stderr
                page = driver.chromium.launch(
                    executable_path=shutil.which("chromium"), args=FLAGS
                ).new_page()
                page.goto(server.stderr.readline().split()[-1].decode())
                page.wait_for_selector("#caption b")
                print(page.evaluate("`${app.state.frames} frames of ${app.state.box.slice(2)}\\n`"))
                times = page.evaluate(TIMES)
            finally:
                server.terminate()
    print_table(
        ("Action, until it is painted", "Median", "Longest"),
        (
            (title, f"{np.median(times[name]):.0f} ms", f"{max(times[name]):.0f} ms")
            for name, title in ACTIONS.items()
        ),
    )


if __name__ == "__main__":
    typer.run(main)
