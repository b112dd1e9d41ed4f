import static org.junit.jupiter.api.Assertions.*;

import io.lettuce.core.*;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.masterreplica.MasterReplica;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class LettuceTest {
  static RedisURI uri(Deployment where) {
    return where == Deployment.SENTINEL
        ? RedisURI.Builder.sentinel(where.host(), where.port(), "m").build()
        : RedisURI.create(where.host(), where.port());
  }

  @Test
  void transactionsAndMessages() {
    try (var client = RedisClient.create(uri(Deployment.STANDALONE));
        var connection = client.connect();
        var ear = client.connectPubSub()) {
      var redis = connection.sync();
      redis.multi();
      redis.zadd("lettuce", 1.5, "m");
      redis.zpopmax("lettuce");
      assertEquals(List.of(1L, ScoredValue.just(1.5, "m")), redis.exec().stream().toList());

      var heard = new CompletableFuture<String>();
      ear.addListener(
          new RedisPubSubAdapter<>() {
            @Override
            public void message(String channel, String message) {
              heard.complete(message);
            }
          });
      ear.sync().subscribe("lettuce");
      assertEquals(1, redis.publish("lettuce", "hello"));
      assertEquals("hello", heard.join());
    }
  }

  @Test
  void readsGoToTheReplicasThatSentinelNames() throws Exception {
    try (var client = RedisClient.create();
        var connection = MasterReplica.connect(client, StringCodec.UTF8, uri(Deployment.SENTINEL))) {
      connection.setReadFrom(ReadFrom.REPLICA);
      connection.sync().set("lettuce", "copied");
      Deployment.eventually(() -> "copied".equals(connection.sync().get("lettuce")));
    }
  }

  @Test
  void keysSpreadOverACluster() {
    try (var client = RedisClusterClient.create(uri(Deployment.CLUSTER));
        var connection = client.connect()) {
      var redis = connection.sync();
      redis.mset(Map.of("lettuce1", "a", "lettuce2", "b", "lettuce3", "c"));
      assertEquals(List.of("a", "c"), redis.mget("lettuce1", "lettuce3").stream().map(KeyValue::getValue).toList());
      assertEquals(3, ScanIterator.scan(redis, ScanArgs.Builder.matches("lettuce?")).stream().count());
      assertEquals(3, client.getPartitions().size());
    }
  }
}
