import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.junit.jupiter.api.Assertions.*;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.redisson.Redisson;
import org.redisson.api.*;
import org.redisson.config.Config;

@ParameterizedClass
@EnumSource(Deployment.class)
class RedissonTest {
  static final int LEASE_MS = 6000;
  static RedissonClient redisson;

  @Parameter Deployment where;

  @BeforeParameterizedClassInvocation
  static void connect(Deployment where) {
    var config = new Config().setLockWatchdogTimeout(LEASE_MS);
    String address = "redis://" + where.host() + ":" + where.port();
    var servers =
        switch (where) {
          case STANDALONE -> config.useSingleServer().setAddress(address);
          case SENTINEL -> config.useSentinelServers().setMasterName("m").addSentinelAddress(address);
          case CLUSTER -> config.useClusterServers().addNodeAddress(address);
        };
    servers.setTimeout(Deployment.PATIENCE_MS);
    redisson = Redisson.create(config);
  }

  @AfterParameterizedClassInvocation
  static void close() {
    redisson.shutdown();
  }

  /** A lock belongs to a thread. */
  static boolean inAnotherThread(Supplier<Boolean> attempt) {
    return CompletableFuture.supplyAsync(attempt, task -> new Thread(task).start()).join();
  }

  @Test
  void aLockIsReentrantAndGoesToWhoeverWaits() {
    for (RLock lock : List.of(redisson.getLock("plain"), redisson.getFairLock("fair"))) {
      lock.lock();
      lock.lock();
      assertEquals(2, lock.getHoldCount());
      long waiter = -1;
      var waiting = lock.lockAsync(waiter).toCompletableFuture();
      lock.unlock();
      assertFalse(waiting.isDone());
      lock.unlock();
      waiting.join();
      assertTrue(lock.isHeldByThread(waiter));
      lock.unlockAsync(waiter).toCompletableFuture().join();
    }
  }

  @Test
  void theWatchdogRenewsALease() throws Exception {
    RLock lock = redisson.getLock("watched");
    lock.lock();
    long firstEnd = System.currentTimeMillis() + LEASE_MS;
    Deployment.eventually(() -> System.currentTimeMillis() + lock.remainTimeToLive() > firstEnd + 1000 && lock.isLocked());
    lock.unlock();
  }

  @Test
  void readersShareALockThatKeepsWritersOut() {
    RReadWriteLock lock = redisson.getReadWriteLock("shared");
    lock.readLock().lock();
    assertTrue(inAnotherThread(() -> lock.readLock().tryLock()));
    assertFalse(inAnotherThread(() -> lock.writeLock().tryLock()));
    assertTrue(lock.readLock().forceUnlock());
    assertTrue(lock.writeLock().tryLock());
    lock.writeLock().unlock();
  }

  @Test
  void permitsRunOut() {
    RSemaphore semaphore = redisson.getSemaphore("seats");
    semaphore.trySetPermits(2);
    assertEquals(List.of(true, false), List.of(semaphore.tryAcquire(2), semaphore.tryAcquire()));
    var waiting = semaphore.acquireAsync().toCompletableFuture();
    semaphore.release();
    waiting.join();

    RRateLimiter limiter = redisson.getRateLimiter("calls");
    limiter.trySetRate(RateType.OVERALL, 3, Duration.ofHours(1));
    assertEquals(List.of(true, false, true), List.of(limiter.tryAcquire(2), limiter.tryAcquire(2), limiter.tryAcquire()));
  }

  @Test
  void aBloomFilterKnowsWhatWasAdded() {
    RBloomFilter<String> seen = redisson.getBloomFilter("seen");
    seen.tryInit(1000, 0.001);
    seen.add(List.of("ann", "bob"));
    assertEquals(List.of(true, false), List.of(seen.contains("ann"), seen.contains("cy")));
    assertEquals(2, seen.count());
  }

  @Test
  @SuppressWarnings("deprecation") // Its successor is in the paid edition only.
  void aDelayedElementArrives() throws Exception {
    RBlockingQueue<String> due = redisson.getBlockingQueue("due");
    RDelayedQueue<String> delayed = redisson.getDelayedQueue(due);
    delayed.offer("late", 3_600_000, MILLISECONDS);
    delayed.offer("soon", 50, MILLISECONDS);
    assertEquals("soon", due.poll(Deployment.PATIENCE_MS, MILLISECONDS));
    assertEquals(List.of("late"), delayed.readAll());
    delayed.destroy();
  }

  @Test
  void anEntryOfAMapCacheExpires() throws Exception {
    RMapCache<String, Integer> map = redisson.getMapCache("ages");
    map.put("ann", 30, 50, MILLISECONDS);
    map.put("bob", 40, 3_600_000, MILLISECONDS);
    Deployment.eventually(() -> !map.containsKey("ann"));
    assertEquals(40, map.get("bob"));
  }
}
