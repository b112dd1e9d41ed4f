"""Redis OM's models, in-process on a folder."""

import ruddle
from redis_om import EmbeddedJsonModel, Field, HashModel, JsonModel, Migrator


def test_models_are_found_by_their_fields(tmp_path):
    with ruddle.open(tmp_path) as db:
        client = db.redis(decode_responses=True)

        class Address(EmbeddedJsonModel, index=True):
            city: str = Field(index=True)

            # Any model without one would dial Redis's default address.
            class Meta:
                database = client
                embedded = True

        class Person(JsonModel, index=True):
            email: str = Field(index=True)
            age: int = Field(index=True, sortable=True)
            bio: str = Field(index=True, full_text_search=True)
            skills: list[str] = Field(index=True)
            address: Address

            class Meta:
                database = client

        class Pet(HashModel, index=True):
            name: str = Field(index=True)

            class Meta:
                database = client

        for email, age, bio, skills, city in [
            ("ann@a-b.org", 30, "Runs marathons", ["c++", "go"], "New York"),
            ("bob@a-b.org", 41, "Likes running shoes", ["go"], "Oslo"),
        ]:
            Person(email=email, age=age, bio=bio, skills=skills, address=Address(city=city)).save()
        Migrator(conn=client).run()
        Pet(name="Rex").save()

        def ages(*conditions):
            return [person.age for person in Person.find(*conditions).sort_by("-age").all()]

        assert ages(Person.bio % "run") == [41, 30]
        assert ages(Person.email == "ann@a-b.org") == [30]
        assert ages(Person.skills << ["c++"]) == [30]
        assert ages((Person.age > 35) | (Person.address.city == "New York")) == [41, 30]
        assert ages(~(Person.address.city == "Oslo")) == [30]
        assert Pet.find(Pet.name == "Rex").delete() == 1
        assert Pet.find().count() == 0
