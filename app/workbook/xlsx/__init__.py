"""How frames become an Excel file. Nothing here knows what the report says."""
