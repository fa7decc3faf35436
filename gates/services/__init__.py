"""Every write. The wizard, the pages, the API and the admin all call these."""
