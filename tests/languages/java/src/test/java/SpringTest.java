import static org.junit.jupiter.api.Assertions.*;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.connection.*;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.RedisTemplate;
import org.springframework.data.redis.listener.ChannelTopic;
import org.springframework.data.redis.listener.RedisMessageListenerContainer;
import org.springframework.data.redis.serializer.RedisSerializer;
import org.springframework.session.*;
import org.springframework.session.data.redis.RedisIndexedSessionRepository;
import org.springframework.session.data.redis.config.ConfigureNotifyKeyspaceEventsAction;
import org.springframework.session.events.SessionExpiredEvent;

class SpringTest {
  static LettuceConnectionFactory connect(Deployment where) {
    var address = new RedisNode(where.host(), where.port());
    var factory =
        switch (where) {
          case STANDALONE -> new LettuceConnectionFactory(where.host(), where.port());
          case SENTINEL -> new LettuceConnectionFactory(new RedisSentinelConfiguration().master("m").sentinel(address));
          case CLUSTER -> new LettuceConnectionFactory(new RedisClusterConfiguration().clusterNode(address));
        };
    factory.start();
    return factory;
  }

  @ParameterizedTest
  @EnumSource
  void aCacheLoadsOnceUntilItIsCleared(Deployment where) throws Exception {
    var factory = connect(where);
    var defaults = RedisCacheConfiguration.defaultCacheConfig().entryTtl(Duration.ofHours(1));
    var cache = RedisCacheManager.builder(factory).cacheDefaults(defaults).build().getCache("prices");
    assertEquals(List.of(3), cache.get("tea", () -> List.of(3)));
    assertEquals(List.of(3), cache.get("tea", () -> List.of(4)));
    cache.clear();
    Deployment.eventually(() -> cache.get("tea") == null);
    factory.destroy();
  }

  @Test
  void aSessionIsFoundByItsUserAndSaysWhenItExpires() throws Exception {
    var factory = connect(Deployment.STANDALONE);
    try (var connection = factory.getConnection()) {
      new ConfigureNotifyKeyspaceEventsAction().configure(connection);
    }
    var template = new RedisTemplate<String, Object>();
    template.setConnectionFactory(factory);
    template.setKeySerializer(RedisSerializer.string());
    template.setHashKeySerializer(RedisSerializer.string());
    template.afterPropertiesSet();
    var sessions = new RedisIndexedSessionRepository(template);
    Set<Class<?>> events = ConcurrentHashMap.newKeySet();
    sessions.setApplicationEventPublisher(event -> events.add(event.getClass()));
    var listener = new RedisMessageListenerContainer();
    listener.setConnectionFactory(factory);
    listener.addMessageListener(sessions, new ChannelTopic(sessions.getSessionExpiredChannel()));
    listener.afterPropertiesSet();
    listener.start();

    logInBriefly(sessions);
    Deployment.eventually(() -> events.contains(SessionExpiredEvent.class));
    assertTrue(sessions.findByPrincipalName("ann").isEmpty());
    listener.destroy();
    factory.destroy();
  }

  static <S extends Session> void logInBriefly(FindByIndexNameSessionRepository<S> sessions) {
    S session = sessions.createSession();
    session.setAttribute(FindByIndexNameSessionRepository.PRINCIPAL_NAME_INDEX_NAME, "ann");
    sessions.save(session);
    assertEquals(Set.of(session.getId()), sessions.findByPrincipalName("ann").keySet());
    session.setMaxInactiveInterval(Duration.ofSeconds(1));
    sessions.save(session);
  }
}
