"""Every write. The wizard, the pages, the API and the admin all call these.

The modules here serve all the packages below: the write lock, reading values, events and the clock.
"""
