"""Runs each test_* function of tests/test_*.py under a time limit, and writes report.xml as JUnit XML."""

import os
import signal
import sys
from collections.abc import Callable
from types import FrameType

CPU_SECONDS = 0.2


def give_up(number: int, frame: FrameType | None) -> None:
    raise TimeoutError("The test took too long")


def failure_of(action: Callable[[], object]) -> str:
    """Empty if the action raises nothing."""
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS, CPU_SECONDS)
        action()
        return ""
    except BaseException as error:
        return ascii(f"{type(error).__name__}: {error}")[:300]
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def results_of(file: str) -> dict[str, str]:
    names: dict[str, Callable[[], object]] = {}
    with open(f"tests/{file}", encoding="utf-8") as source:
        failure = failure_of(lambda: exec(source.read(), names))
    if failure:
        return {"import": failure}
    return {name: failure_of(test) for name, test in list(names.items()) if name.startswith("test_")}


def main() -> int:
    signal.signal(signal.SIGVTALRM, give_up)
    sys.path.insert(0, ".")
    files = sorted(file for file in os.listdir("tests") if file.startswith("test_"))
    results = [(file[:-3], name, failure) for file in files for name, failure in results_of(file).items()]
    with open("report.xml", "w", encoding="utf-8") as report:
        report.write("<testsuite>\n")
        for module, name, failure in results:
            text = failure.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
            body = f"<failure>{text}</failure>" if failure else ""
            report.write(f'<testcase classname="{module}" name="{name}">{body}</testcase>\n')
        report.write("</testsuite>\n")
    failed = sum(1 for _, _, failure in results if failure)
    print(f"{failed} failed, {len(results) - failed} passed")
    return 1 if failed else 0


sys.exit(main())
