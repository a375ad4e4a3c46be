"""Each benchmark times us beside a peer in one run, and prints a Markdown table."""
