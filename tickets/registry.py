"""The trackers that are known, and which one an address belongs to."""

import os
from collections.abc import Callable
from urllib.parse import SplitResult

from . import gitea, jira, servicenow
from .tracker import Tracker

TRACKERS: dict[str, Callable[[str, SplitResult], Tracker]] = {
    "jira-cloud": jira.Cloud,
    "jira-dc": jira.DataCenter,
    "servicenow": servicenow.ServiceNow,
    "gitea": gitea.Gitea,
}


def recognise(url: SplitResult) -> str | None:
    if jira.locate(url):
        return (
            "jira-cloud"
            if (url.hostname or "").endswith(".atlassian.net") or os.environ.get("JIRA_EMAIL")
            else "jira-dc"
        )
    return "servicenow" if servicenow.locate(url) else "gitea" if gitea.locate(url) else None
