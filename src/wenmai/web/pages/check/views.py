"""The pages: starting a check, its class table, one document, and late submissions."""

from fastapi import Request, Response

from wenmai.api.checks import Reason
from wenmai.output.check_wording import ReportWording
from wenmai.output.checks import percent
from wenmai.output.report import asset
from wenmai.output.report.layout import by_share, short_names
from wenmai.web.language import language_of
from wenmai.web.pages.check.checking import LANE, job_behind, place_of, stored_check
from wenmai.web.pages.check.showing import as_json, dismissals, dismissed, notices_of, parts_of
from wenmai.web.rendering import render
from wenmai.web.routing import Site, new_router

router = new_router()


@router.get("/check")
def choose(request: Request, site: Site) -> Response:
    say = ReportWording(language_of(request))
    return render(
        request,
        "check/start.html",
        held=len(site.library),
        jobs=[job for job in reversed(site.jobs.in_lane(LANE)) if not job.ended],
        checks=list(site.library.checks),
        reasons={reason: say(f"reason-{reason}") for reason in Reason if reason is not Reason.TEMPLATE},
    )


@router.get("/check/report.css")
def report_style() -> Response:
    return Response(asset("report.css"), media_type="text/css")


@router.get("/check/report.js")
def report_script() -> Response:
    return Response(asset("report.js"), media_type="text/javascript")


@router.get("/check/{id}")
def show_overview(request: Request, site: Site, id: str) -> Response:
    if job_behind(site, id):
        return render(request, "check/waiting.html", id=id)
    stored = stored_check(site, id)
    parts = parts_of(stored, site.library.path, language_of(request))
    return render(
        request, "check/overview.html", id=id, name=stored.name, parts=parts, notices=notices_of(stored)
    )


@router.get("/check/{id}/late")
def choose_late(request: Request, site: Site, id: str) -> Response:
    stored = stored_check(site, id)
    return render(request, "check/late.html", id=id, name=stored.name, by_meaning=bool(stored.found.model))


@router.get("/check/{id}/{number}")
def show_document(request: Request, site: Site, id: str, number: int) -> Response:
    stored = stored_check(site, id)
    place = place_of(stored, number)
    found, everything = stored.found[place], dismissed(stored, place)
    return render(
        request,
        "check/document.html",
        id=id,
        name=stored.name,
        run=stored.run,
        number=number,
        order=[ranked + 1 for ranked in by_share(stored.found)],
        part=parts_of(stored, site.library.path, language_of(request)).document(place),
        found=found,
        document=stored.report[place],
        dismissals=list(dismissals(stored, place)),
        everything=everything,
        names=short_names({*(passage.source for passage in found.passages), *everything.sources}),
        as_json=as_json,
        percent=percent,
    )
