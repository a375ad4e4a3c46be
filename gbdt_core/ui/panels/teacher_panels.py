"""What a teacher hands out: a link, worksheets, and challenges."""

from functools import partial
from urllib.parse import urlencode

import streamlit as st

from gbdt_core.practice.challenges import CHALLENGES
from gbdt_core.practice.exercises import Exercise
from gbdt_core.sharing import reports
from gbdt_core.sharing.student_links import for_students
from gbdt_core.ui.controls import widgets
from gbdt_core.ui.panels import practice_panels, share_panels
from gbdt_core.ui.state.scene import Scene
from gbdt_core.ui.streamlit_workarounds import base_address
from gbdt_core.wording.messages import _

_MOST_VARIANTS = 99


def student_link(exercise: Exercise) -> None:
    widgets.heading(_("A link for students"))
    widgets.say(
        _("It opens this exercise alone, from its first step, and holds only the exercise's rows."),
        _("It is for practice, not a secure exam: anyone can work the answers out with this app."),
    )
    share_panels.show_link(*for_students(exercise))


def worksheets(scene: Scene, exercise: Exercise) -> None:
    widgets.heading(_("To print"))
    count = scene.visit.view.variants
    with widgets.toolbar():
        for label, name, with_answers in (
            (_("Worksheet"), "worksheet", False),
            (_("Answer key"), "answer_key", True),
        ):
            make = partial(reports.worksheet, [exercise], with_answers)
            widgets.download(label, make, f"{name}.html", name, mime="text/html")
        widgets.view_number(_("Students"), "variants", count, (2, _MOST_VARIANTS), 130)
        label = _("{count} variants and their key", count=count)
        widgets.download(
            label,
            scene.later(lambda now: reports.class_set(practice_panels.variants(now, count))),
            "class_set.zip",
            "class_set",
            mime="application/zip",
        )


def challenges(scene: Scene) -> None:
    widgets.say(_("Each opens in a new tab, where the app checks your model as you change it."))
    chosen = {"lang": scene.visit.chosen_language} if scene.visit.chosen_language else {}
    for (name, each), panel in zip(
        CHALLENGES.items(), widgets.panels(len(CHALLENGES), across=2), strict=True
    ):
        query = urlencode({"challenge": name, **each.address, **chosen})
        with panel:
            widgets.heading(_(each.title))
            widgets.say(_(each.goal))
            st.link_button(_("Take it on"), f"{base_address()}/?{query}")
