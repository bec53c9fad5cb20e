"""The web page and JSON API. Like the command, it parses a request, calls a function and shows the result.

A page is a folder in `pages/`, and its name in `pages/__init__.py`:

    pages/NAME/__init__.py     `PAGE = Page("/path", router, api)`; the path puts it in the navigation
    pages/NAME/messages.toml   `key = ["English", "中文"]`, used as "NAME.key"; `nav` labels the navigation.
                               `{count}` is a value, and "one file|{count} files" goes by `count`.
    pages/NAME/templates/      rendered as "NAME/file.html"; extend "base.html", and import "macros.html"
    pages/NAME/static/         served under /static/NAME/; base.html loads page.css and page.js (a module)

What a page builds on:

    routing.py     `new_router()`, for both routers (the API's is mounted under /api). Write routes with plain
                   `def`. `Site` is a parameter that brings the `library`, the `jobs` and these:
                   `site.workers.run(function, *args)` does heavy work that a request waits for, in another
                   process, and `site.searchers` quick work. Everything passed must pickle, and
                   `opened(folder)` there gives the library.
                   `site.memory.put(value)` keeps something in memory under a key that cannot be guessed.
    rendering.py   `render(request, "NAME/file.html", **values)`. Templates have `t(key, **values)`, `lang`,
                   `url(path, **query)`, and the filters `number`, `script` (a text's language, for `lang=`),
                   `cause` (`explain` in a template) and `marked(spans, start=0)`.
    failures.py    Raise a `WenmaiError`, or `HTTPException(status, "message.key")`: either becomes a page,
                   or `{"detail": ..., "code": ...}` for a script.
    jobs.py        `site.jobs.start(work)` calls `work(job)` on a thread, which hands its heavy steps to
                   `job.run`. What it returns is `job.result`; find the job again with `site.jobs.get(id)`.
                   `job.error` is a `Message`, and `job.status(language)` words it and the stage.
    uploads.py     `uploads = save(files)` in the route, then `run_on_uploads(job, function, uploads, *args)`
                   in the job, which is started with `cleanup=uploads.delete`. A file that crashes or hangs
                   its parser costs only itself. `function` runs in a worker, and calls one public job:

                       def summarize(uploads, n):
                           feedback = Feedback()  # in jobs.py: collects failures and notices, moves the bar
                           found = wenmai.summarize_each(wenmai.read(uploads), n, **feedback.callbacks())
                           return list(found), feedback

    models.py      `model_of(site)` is the sentence model to use. Before a script asks for it, `modelAllowed`
                   in static/model.js gets the user's leave for any download.
    language.py    `explain(language, x)` words an error or a `Message`. After `str()`, it has no code.
    static/app.js  `t`, `element`, `request`, `upload`, `follow` (a job), `dropzone`, `confirmed`, `notify`,
                   `changeLanguageInPlace`.
                   An element with `data-load="URL"` is filled from there once the page is shown.
    static/forms.js  A <details data-options> names its changed controls while it is folded.
    static/*.css   tokens.css has the colours and sizes, base.css the elements, components.css the classes.

The content security policy forbids inline scripts, handlers, <style> and `style=`: use classes, SVG
attributes, or `element.style` in a script. Never use `|safe` or `innerHTML` on a user's text. Offsets count
code points and JavaScript does not, so mark text on the server, with `marked`. No request names a path on the
server. tests/web/conftest.py has `client` for the API, and `page` for a browser.
"""
