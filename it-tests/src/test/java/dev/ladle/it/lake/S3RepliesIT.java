package dev.ladle.it.lake;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Disk;
import dev.ladle.testkit.Ladle;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Replies that S3 is allowed to give, and seldom does. */
class S3RepliesIT {
  private Lake lake;

  @BeforeEach
  void load(@TempDir Path temporary) throws Exception {
    lake = Lake.of(Disk.S3.newDirectory(temporary), 10).load().rename(1, "id = 1");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3, 1000})
  void aCommitThatLandsAfterItsRepeatWasRefusedKeepsItsFiles(int conflicts) throws Exception {
    List<Callable<String>> tries = new ArrayList<>();
    try (S3Relay relay =
        new S3Relay(
            (request, store) -> {
              if (!request.matches("PUT .*/v2.metadata.json .*")) {
                return store.call();
              }
              tries.add(store);
              if (tries.size() == 1) {
                return S3Relay.answer(500, "<Error><Code>InternalError</Code></Error>");
              }
              if (tries.size() <= 1 + conflicts) {
                return S3Relay.answer(
                    409, "<Error><Code>ConditionalRequestConflict</Code></Error>");
              }
              tries.get(0).call();
              return store.call();
            })) {
      Ladle.Run run = lake.sync(1, relay.options());
      if (conflicts == 1000) {
        assertThat(run.exited(1).err()).contains("may or may not");
        tries.get(0).call();
      } else {
        run.succeeded();
      }
    }
    lake.assertEqual(1);
    lake.rename(2, "id = 2").sync(2).succeeded();
    lake.assertEqual(2);
  }

  @Test
  void anEmptyPageIsFollowedAndAListingThatIsCutShortIsRepeated() throws Exception {
    Set<String> spoiled = ConcurrentHashMap.newKeySet();
    Map<Integer, String> held = new ConcurrentHashMap<>();
    AtomicInteger pages = new AtomicInteger();
    List<String> cutShort =
        List.of(
            "",
            "<ListBucketResult><Name>lake</Na",
            "<ListBucketResult><IsTruncated>true</IsTruncated></ListBucketResult>");
    try (S3Relay relay =
        new S3Relay(
            (request, store) -> {
              if (!request.contains("list-type=2")) {
                return store.call();
              }
              if (request.contains("continuation-token=later")) {
                return held.get(
                    Integer.parseInt(request.replaceFirst(".*token=later(\\d+).*", "$1")));
              }
              if (spoiled.add(request)) {
                return S3Relay.answer(200, cutShort.get(spoiled.size() % cutShort.size()));
              }
              int number = pages.incrementAndGet();
              held.put(number, store.call());
              return S3Relay.answer(
                  200,
                  "<ListBucketResult><IsTruncated>true</IsTruncated><NextContinuationToken>later"
                      + number
                      + "</NextContinuationToken></ListBucketResult>");
            })) {
      assertThat(lake.sync(1, relay.options()).succeeded().out()).contains("1 updated");
    }
    assertThat(lake.rows(0, "SELECT name FROM t WHERE id = 1")).containsExactly("n1");
    lake.assertEqual(1);
  }

  @Test
  void aStoreThatNeverFinishesAListingStopsTheRun() throws Exception {
    try (S3Relay relay =
        new S3Relay(
            (request, store) ->
                request.contains("list-type=2") ? S3Relay.answer(200, "") : store.call())) {
      assertThat(lake.sync(1, relay.options()).exited(1).err()).contains("cut short");
    }
  }
}
