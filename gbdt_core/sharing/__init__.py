"""Links, project files, downloads and reports: values in, bytes out."""
