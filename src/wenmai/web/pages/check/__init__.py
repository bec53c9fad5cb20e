"""The Copy check page: check submissions, and review the checks that the library stores."""

from wenmai.web.pages.check.api import api
from wenmai.web.pages.check.views import router
from wenmai.web.routing import Page

PAGE = Page("/check", router, api)
