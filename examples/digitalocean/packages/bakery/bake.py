def main(event):
    return {"baked": event.get("loaves", 0)}
