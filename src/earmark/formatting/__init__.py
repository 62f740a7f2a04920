"""Users' text made safe for a terminal, a spreadsheet or Praat."""
