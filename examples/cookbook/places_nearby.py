"""The places within 3 km of a point, nearest first."""

import ruddle

PLACES = {
    "Louvre": (2.3376, 48.8606),
    "Notre-Dame": (2.3499, 48.8530),
    "Eiffel Tower": (2.2945, 48.8584),
    "Versailles": (2.1204, 48.8049),
}

db = ruddle.open(decode_responses=True)
for name, (longitude, latitude) in PLACES.items():
    db.geoadd("places", [longitude, latitude, name])

for name, distance in db.geosearch(
    "places", longitude=2.3412, latitude=48.8570, radius=3, unit="km", sort="ASC", withdist=True
):
    print(f"{name}: {distance:.1f} km")

# Prints:
# Louvre: 0.5 km
# Notre-Dame: 0.8 km
