"""The Streamlit dashboard.

Streamlit reads labels, headings, metrics, captions, alerts and tooltips as Markdown, which can fetch a remote image.
Text from files therefore goes only into `st.text`, table cells and headers, selectbox options and chart data.
"""
