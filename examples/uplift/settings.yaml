exec:
  scripted: python3 examples/uplift/lead.py
