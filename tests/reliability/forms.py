"""Reading a page's forms and complaints without a browser."""

import re
from html.parser import HTMLParser
from urllib.parse import urljoin


class _Forms(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.path, self.forms, self.fields, self.select = path, [], {}, None

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        name, value = given.get("name"), given.get("value") or ""
        if tag == "form":
            method = "POST" if "hx-post" in given else given.get("method", "get").upper()
            action = given.get("hx-post") or given.get("action") or given.get("hx-get") or ""
            self.fields = {}
            self.forms.append((method, urljoin(self.path, action), self.fields))
        elif tag == "option":
            if self.select and ("selected" in given or not self.fields[self.select]):
                self.fields[self.select] = value
        elif tag in ("input", "select", "textarea", "button") and name not in (None, "csrfmiddlewaretoken"):
            self.select = name if tag == "select" else None
            # An empty box gets something harmless, so that the form is refused for the bad value alone.
            harmless = "1" if "required" in given else ""
            if name not in self.fields or "checked" in given:
                unsent = tag == "button" or (given.get("type") == "checkbox" and "checked" not in given)
                self.fields[name] = None if unsent else value or ("" if self.select else harmless)

    def handle_endtag(self, tag):
        if tag == "form":
            self.fields = {}


def forms_in(page, path):
    """Return the method, the address and the fields of each form. A field that is None is not sent."""
    parser = _Forms(path)
    parser.feed(page)
    return parser.forms


def messages_in(response):
    """Return what stands beside the fields of a page."""
    return re.findall(r'class="(?:invalid-feedback|errorlist)[^>]*>\s*(?:<li>)?([^<]*)', response.text)
