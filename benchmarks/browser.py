"""What the two browser benchmarks share."""

import contextlib

import numpy as np

from benchmarks.scratch import HOME  # isort: skip
from accounts.invitations import issue_link
from tests.site.browsing import Site, chromium, join

# Installs `timings`: for each key press, the milliseconds until the frame in which `shown()`
# first gives something new and truthy has been drawn.
TIME_KEY_PRESSES = """shown => {
  window.timings = [];
  addEventListener("keydown", (event) => {
    const before = shown();
    const look = () => requestAnimationFrame(() => {
      if (!shown() || shown() === before) return look();
      setTimeout(() => timings.push(performance.now() - event.timeStamp));
    });
    look();
  }, true);
}"""


@contextlib.contextmanager
def page_of(user, **options):
    site = Site(HOME)
    site.start()
    link = issue_link(user, site.url)
    try:
        with chromium() as browser:
            # The page's own policy forbids the benchmark's injected probes.
            yield site, join(browser, link, bypass_csp=True, **options)
    finally:
        site.stop()


def percentiles(timings):
    return (
        "median {:.0f} ms, p95 {:.0f} ms".format(*np.percentile(timings, [50, 95]))
        + f" (n={len(timings)})"
    )
