"""One function per figure. Each returns a Plotly figure as a plain dict."""
