import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import redis.clients.jedis.*;
import redis.clients.jedis.csc.CacheConfig;
import redis.clients.jedis.json.Path2;
import redis.clients.jedis.params.SetParams;
import redis.clients.jedis.params.XReadGroupParams;
import redis.clients.jedis.search.*;
import redis.clients.jedis.search.aggr.*;
import redis.clients.jedis.search.schemafields.*;
import redis.clients.jedis.timeseries.*;

class JedisTest {
  static UnifiedJedis connect(Deployment where, RedisProtocol protocol, CacheConfig cache) {
    var address = new HostAndPort(where.host(), where.port());
    var config =
        DefaultJedisClientConfig.builder().protocol(protocol).timeoutMillis(Deployment.PATIENCE_MS).build();
    return switch (where) {
      case STANDALONE ->
          RedisClient.builder().hostAndPort(address).clientConfig(config).cacheConfig(cache).build();
      case SENTINEL ->
          RedisSentinelClient.builder()
              .masterName("m")
              .sentinels(Set.of(address))
              .clientConfig(config)
              .cacheConfig(cache)
              .build();
      case CLUSTER ->
          RedisClusterClient.builder().nodes(Set.of(address)).clientConfig(config).cacheConfig(cache).build();
    };
  }

  @ParameterizedTest
  @CsvSource({"STANDALONE,RESP2", "STANDALONE,RESP3", "SENTINEL,RESP3", "CLUSTER,RESP2", "CLUSTER,RESP3"})
  void typesPipelinesAndScripts(Deployment where, RedisProtocol protocol) {
    String key = "jedis" + protocol;
    try (var jedis = connect(where, protocol, null)) {
      try (var pipeline = jedis.pipelined()) {
        pipeline.set(key + "s", "é", SetParams.setParams().nx().ex(100));
        pipeline.hset(key + "h", Map.of("f", "1"));
        pipeline.zadd(key + "z", 1.5, "m");
        pipeline.rpush(key + "l", "a");
        pipeline.xadd(key + "x", StreamEntryID.NEW_ENTRY, Map.of("f", "v"));
      }
      assertEquals(2L, jedis.eval("return #redis.call('GET', KEYS[1])", 1, key + "s"));
      assertEquals(Map.of("f", "1"), jedis.hgetAll(key + "h"));
      assertEquals(1.5, jedis.zrangeWithScores(key + "z", 0, -1).get(0).getScore());
      assertEquals(List.of(key + "l", "a"), jedis.blpop(1, key + "l"));
      jedis.xgroupCreate(key + "x", "g", new StreamEntryID(), false);
      var unread = Map.of(key + "x", StreamEntryID.XREADGROUP_UNDELIVERED_ENTRY);
      jedis.xreadGroup("g", "c", XReadGroupParams.xReadGroupParams(), unread);
      assertEquals(1, jedis.xinfoStreamFull(key + "x").getGroups().get(0).getPelCount());
    }
  }

  @ParameterizedTest
  @EnumSource
  void aCachedValueGoesWhenItChanges(Deployment where) throws Exception {
    try (var cached = connect(where, RedisProtocol.RESP3, CacheConfig.builder().build());
        var writer = connect(where, RedisProtocol.RESP3, null)) {
      writer.set("jedis-cached", "old");
      assertEquals(List.of("old", "old"), List.of(cached.get("jedis-cached"), cached.get("jedis-cached")));
      assertEquals(1, cached.getCache().getStats().getHitCount());
      writer.set("jedis-cached", "new");
      Deployment.eventually(() -> cached.get("jedis-cached").equals("new"));
    }
  }

  @ParameterizedTest
  @CsvSource({"STANDALONE,RESP2", "STANDALONE,RESP3", "CLUSTER,RESP3"})
  void jsonSearchAndTimeSeries(Deployment where, RedisProtocol protocol) {
    String name = "jedismodules" + protocol;
    try (var jedis = connect(where, protocol, null)) {
      var onJson = FTCreateParams.createParams().on(IndexDataType.JSON).prefix(name);
      jedis.ftCreate(name, onJson, TextField.of("$.name").as("name"), NumericField.of("$.age").as("age"));
      for (int age = 1; age <= 6; age++) {
        jedis.jsonSetWithEscape(name + ":" + age, Map.of("name", "Ann Lee", "age", age));
      }
      jedis.jsonNumIncrBy(name + ":1", Path2.of("$.age"), 9);
      assertEquals("[10]", jedis.jsonGet(name + ":1", Path2.of("$.age")).toString());

      var found = jedis.ftSearch(name, new Query("lee @age:[5 +inf]").setSortBy("age", false));
      assertEquals(3, found.getTotalResults());
      assertEquals(name + ":1", found.getDocuments().get(0).getId());
      var sum = new AggregationBuilder().groupBy("@name", Reducers.sum("@age").as("years"));
      assertEquals(30, jedis.ftAggregate(name, sum).getRow(0).getLong("years"));

      jedis.tsAdd(name + ":ts", 10, 1.5, TSAddParams.addParams().label("of", name));
      assertEquals(List.of(new TSElement(10, 1.5)), jedis.tsRange(name + ":ts", 0, 20));
      assertEquals(Set.of(name + ":ts"), jedis.tsMRange(0, 20, "of=" + name).keySet());
    }
  }
}
