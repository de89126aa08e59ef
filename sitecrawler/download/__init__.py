"""From a request to its response: the HTTP client, the SSRF guard, cookies and the browser."""
