def press(page, key):
    """A page shows its content before the script that listens for keys has run."""
    page.wait_for_load_state()
    page.keyboard.press(key)
