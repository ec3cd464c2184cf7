"""What compare_devices.py and compare_pytorch.py are made of."""
