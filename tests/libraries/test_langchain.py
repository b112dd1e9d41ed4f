"""LangChain's vector store, in-process on a folder."""

import ruddle
from langchain_core.embeddings import Embeddings
from langchain_redis import RedisConfig, RedisVectorStore
from redisvl.query.filter import Tag

TOPICS = ["tea", "rain", "train"]


class CountedTopics(Embeddings):
    def embed_query(self, text):
        return [float(text.split().count(topic)) for topic in TOPICS]

    def embed_documents(self, texts):
        return [self.embed_query(text) for text in texts]


def store_on(db):
    config = RedisConfig(
        index_name="notes",
        redis_client=db.redis(),
        embedding_dimensions=len(TOPICS),
        indexing_algorithm="HNSW",
        metadata_schema=[{"name": "author", "type": "tag"}],
    )
    return RedisVectorStore(CountedTopics(), config=config)


def test_a_vector_store_finds_filters_and_forgets(tmp_path):
    with ruddle.open(tmp_path) as db:
        store_on(db).add_texts(
            ["green tea", "tea in the rain", "the night train"],
            [{"author": "ann"}, {"author": "bob"}, {"author": "bob"}],
            keys=["green", "rain", "night"],
        )

    with ruddle.open(tmp_path) as db:
        store = store_on(db)
        found = store.similarity_search_with_score("more tea", k=2)
        assert [(note.page_content, round(distance, 3)) for note, distance in found] == [
            ("green tea", 0),
            ("tea in the rain", 0.293),
        ]
        [note] = store.similarity_search("more tea", k=1, filter=Tag("author") == "bob")
        assert (note.page_content, note.metadata["author"]) == ("tea in the rain", "bob")
        assert store.delete(["green"])
        assert store.similarity_search("more tea", k=1)[0].page_content == "tea in the rain"
