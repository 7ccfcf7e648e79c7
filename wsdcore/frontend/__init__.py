"""From a document to its targets: clean the text, analyse it, and look its words up."""
