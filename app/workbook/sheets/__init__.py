"""One file for each kind of sheet. Each has a `write(book, scope)`, listed in `app.workbook.report`."""
