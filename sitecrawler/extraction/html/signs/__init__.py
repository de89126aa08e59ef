"""What a page shows of its part in the site: a bare form, a list of other pages, an old version, a clock."""
