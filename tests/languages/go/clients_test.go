// Package clients tries go-redis, rueidis and asynq on the servers that the environment names.
package clients

import (
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hibiken/asynq"
	"github.com/redis/go-redis/v9"
	"github.com/redis/rueidis"
)

var ctx = context.Background()

func address(t *testing.T, kind string) string {
	// An empty one would mean the default port.
	if os.Getenv(kind) == "" {
		t.Fatalf("%s is not set", kind)
	}
	return os.Getenv(kind)
}

func onEach(t *testing.T, test func(t *testing.T, kind string)) {
	for _, kind := range []string{"STANDALONE", "SENTINEL", "CLUSTER"} {
		t.Run(kind, func(t *testing.T) { test(t, kind) })
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

func eventually(t *testing.T, holds func() bool) {
	t.Helper()
	for end := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatal("still not so after a minute")
		}
	}
}

func connect(t *testing.T, kind string, protocol int) redis.UniversalClient {
	options := redis.UniversalOptions{
		Addrs:         []string{address(t, kind)},
		IsClusterMode: kind == "CLUSTER",
		Protocol:      protocol,
		ReadTimeout:   time.Minute,
	}
	if kind == "SENTINEL" {
		options.MasterName = "m"
	}
	client := redis.NewUniversalClient(&options)
	t.Cleanup(func() { client.Close() })
	return client
}

func TestGoRedis(t *testing.T) {
	onEach(t, func(t *testing.T, kind string) {
		for _, protocol := range []int{2, 3} {
			r := connect(t, kind, protocol)
			key := func(name string) string { return fmt.Sprint("go", protocol, name) }

			must(r.Pipelined(ctx, func(pipe redis.Pipeliner) error {
				pipe.Set(ctx, key("s"), "\x00é", time.Hour)
				pipe.HSet(ctx, key("h"), "f", 1)
				pipe.ZAdd(ctx, key("z"), redis.Z{Score: 1.5, Member: "m"})
				pipe.RPush(ctx, key("l"), "a")
				return pipe.XGroupCreateMkStream(ctx, key("x"), "g", "0").Err()
			}))
			equal(t, must(r.Get(ctx, key("s")).Result()), "\x00é")
			equal(t, must(r.HExpire(ctx, key("h"), time.Hour, "f", "g").Result()), []int64{1, -2})
			equal(t, must(r.ZPopMin(ctx, key("z")).Result()), []redis.Z{{Score: 1.5, Member: "m"}})
			equal(t, must(r.BLPop(ctx, time.Second, key("l")).Result())[1], "a")
			equal(t, must(redis.NewScript("return #redis.call('GET', KEYS[1])").Run(ctx, r, []string{key("s")}).Int()), 3)

			must(r.XAdd(ctx, &redis.XAddArgs{Stream: key("x"), Values: []string{"f", "v"}}).Result())
			must(r.XReadGroup(ctx, &redis.XReadGroupArgs{Group: "g", Consumer: "c", Streams: []string{key("x"), ">"}}).Result())
			equal(t, must(r.XInfoStreamFull(ctx, key("x"), 0).Result()).Groups[0].PelCount, 1)
			equal(t, must(r.XInfoStream(ctx, key("x")).Result()).Length, 1)

			equal(t, r.Watch(ctx, func(tx *redis.Tx) error {
				must(r.Incr(ctx, key("n")).Result())
				_, err := tx.TxPipelined(ctx, func(pipe redis.Pipeliner) error { return pipe.Incr(ctx, key("n")).Err() })
				return err
			}, key("n")), error(redis.TxFailedErr))

			ear := r.SSubscribe(ctx, key("news"))
			must(ear.Receive(ctx))
			must(r.SPublish(ctx, key("news"), "hello").Result())
			equal(t, must(ear.ReceiveMessage(ctx)).Payload, "hello")
			ear.Close()
		}
	})
}

// It refuses any field of these replies that it does not know.
func TestGoRedisReadsTheServersOwnReports(t *testing.T) {
	r := connect(t, "STANDALONE", 3).(*redis.Client)
	equal(t, must(r.ClientInfo(ctx).Result()).Resp, 3)
	equal(t, must(r.Command(ctx).Result())["get"].Arity, 2)
	equal(t, must(r.InfoMap(ctx, "replication").Result())["Replication"]["role"], "master")
	must(r.SlowLogGet(ctx, 10).Result())
	must(r.FunctionStats(ctx).Result())
	must(r.ACLLog(ctx, 10).Result())
	cluster := connect(t, "CLUSTER", 3)
	equal(t, len(must(cluster.ClusterShards(ctx).Result())), 3)
	equal(t, len(must(cluster.ClusterLinks(ctx).Result())), 4)
}

func TestGoRedisWithModules(t *testing.T) {
	for _, protocol := range []int{2, 3} {
		r, name := connect(t, "STANDALONE", protocol), fmt.Sprint("gomodules", protocol)
		field := &redis.FieldSchema{FieldName: "$.name", As: "name", FieldType: redis.SearchFieldTypeText}
		must(r.FTCreate(ctx, name, &redis.FTCreateOptions{OnJSON: true, Prefix: []any{name}}, field).Result())
		must(r.JSONSet(ctx, name+":1", "$", map[string]any{"name": "Ann Lee", "pets": []string{}}).Result())
		equal(t, must(r.JSONArrAppend(ctx, name+":1", "$.pets", `"cat"`).Result()), []int64{1})
		equal(t, must(r.JSONGet(ctx, name+":1", "$.pets").Result()), `[["cat"]]`)

		equal(t, must(r.FTSearch(ctx, name, "lee").Result()).Docs[0].ID, name+":1")
		equal(t, must(r.FTInfo(ctx, name).Result()).NumDocs, 1)
		count := []redis.FTAggregateGroupBy{{Reduce: []redis.FTAggregateReducer{{Reducer: redis.SearchCount, As: "n"}}}}
		rows := must(r.FTAggregateWithArgs(ctx, name, "*", &redis.FTAggregateOptions{GroupBy: count}).Result()).Rows
		equal(t, rows[0].Fields["n"], any("1"))

		must(r.TSAddWithArgs(ctx, name+":ts", 10, 1.5, &redis.TSOptions{Labels: map[string]string{"of": name}}).Result())
		equal(t, must(r.TSRange(ctx, name+":ts", 0, 20).Result()), []redis.TSTimestampValue{{Timestamp: 10, Value: 1.5}})
		equal(t, len(must(r.TSMRange(ctx, 0, 20, []string{"of=" + name}).Result())), 1)
	}
}

func TestRueidisCachesUntilAKeyChanges(t *testing.T) {
	onEach(t, func(t *testing.T, kind string) {
		options := rueidis.ClientOption{InitAddress: []string{address(t, kind)}, ConnWriteTimeout: time.Minute}
		if kind == "SENTINEL" {
			options.Sentinel.MasterSet = "m"
		}
		client, writer := must(rueidis.NewClient(options)), connect(t, kind, 3)
		defer client.Close()
		read := func() rueidis.RedisResult {
			return client.DoCache(ctx, client.B().Get().Key("cached").Cache(), time.Hour)
		}

		must(writer.Set(ctx, "cached", "old", 0).Result())
		equal(t, read().IsCacheHit(), false)
		equal(t, read().IsCacheHit(), true)
		must(writer.Set(ctx, "cached", "new", 0).Result())
		eventually(t, func() bool { return must(read().ToString()) == "new" })
		must(writer.PExpire(ctx, "cached", 50*time.Millisecond).Result())
		eventually(t, func() bool { return rueidis.IsRedisNil(read().Error()) })
	})
}

func TestAsynqRetriesATask(t *testing.T) {
	onEach(t, func(t *testing.T, kind string) {
		r, often := connect(t, kind, 3), 20*time.Millisecond
		client, inspector := asynq.NewClientFromRedisClient(r), asynq.NewInspectorFromRedisClient(r)
		task := asynq.NewTask("mail", []byte("ann"), asynq.Unique(time.Hour), asynq.Retention(time.Hour))
		must(client.Enqueue(task, asynq.ProcessIn(often)))
		_, err := client.Enqueue(task)
		equal(t, errors.Is(err, asynq.ErrDuplicateTask), true)

		var tries atomic.Int32
		server := asynq.NewServerFromRedisClient(r, asynq.Config{
			TaskCheckInterval:        often,
			DelayedTaskCheckInterval: often,
			RetryDelayFunc:           func(int, error, *asynq.Task) time.Duration { return 0 },
			LogLevel:                 asynq.ErrorLevel,
		})
		equal(t, server.Start(asynq.HandlerFunc(func(context.Context, *asynq.Task) error {
			if tries.Add(1) == 1 {
				return errors.New("not yet")
			}
			return nil
		})), nil)
		defer server.Shutdown()
		eventually(t, func() bool { return must(inspector.GetQueueInfo("default")).Completed == 1 })
		equal(t, tries.Load(), 2)
	})
}
