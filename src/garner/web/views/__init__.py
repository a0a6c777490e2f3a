"""One module for each subject. The app serves the `routes` of each."""
