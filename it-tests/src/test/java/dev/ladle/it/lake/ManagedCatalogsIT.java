package dev.ladle.it.lake;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.common.storage.Location;
import dev.ladle.testkit.Disk;
import dev.ladle.testkit.Ladle;
import dev.ladle.testkit.PyIceberg;
import dev.ladle.testkit.Servers;
import dev.ladle.testkit.Traces;
import dev.ladle.testkit.servers.LocalS3;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Catalogs that sign, choose the location and hand out keys, and AWS Glue. */
class ManagedCatalogsIT {
  @TempDir Path temporary;

  private Lake lake(ManagedCatalog catalog) throws Exception {
    return Lake.of(Disk.LOCAL.newDirectory(temporary), 100, catalog.options(ManagedCatalog.SECRET));
  }

  @Test
  void aTableLivesWhereItsCatalogChose() throws Exception {
    try (ManagedCatalog catalog = new ManagedCatalog(Duration.ofHours(1))) {
      Lake lake = lake(catalog);
      lake.sync(0).refused("location cannot be given", "--iceberg-managed");
      lake.load("--iceberg-managed").rename(1, "id <= 5").sync(1).succeeded();
      lake.db().execute("ALTER TABLE t ADD n INT; DELETE FROM t WHERE id = 77");
      lake.rename(2, "id = 6").sync(2, "--keep-snapshots", 2, "--verify").succeeded();
      lake.run("erase", "--where", "id = 77").succeeded();

      lake.assertEqual(2);
      assertThat(lake.rows(1, "SELECT count(*) FROM t")).containsExactly("99");
      assertThat(Disk.files(lake.table()))
          .noneMatch(name -> name.endsWith(".parquet") || name.endsWith(".avro"));
      assertThat(Traces.of(catalog.warehouse(), temporary, "|n78|")).isNotEmpty();
      assertThat(Traces.of(catalog.warehouse(), temporary, "|n77|")).isEmpty();
      assertThat(Traces.of(lake.root(), temporary, ManagedCatalog.SECRET, LocalS3.SECRET_KEY))
          .isEmpty();
      assertThat(catalog.usedKeys()).isNotEmpty().allMatch(key -> key.startsWith("lent"));
      new Lake(lake.db(), Disk.LOCAL.newDirectory(temporary), lake.options())
          .sync(3)
          .refused("is the copy at");
    }
  }

  @Test
  void aWholeDatabaseNeedsNoMoreOptions() throws Exception {
    try (ManagedCatalog catalog = new ManagedCatalog(Duration.ofHours(1))) {
      Lake lake = lake(catalog);
      lake.db().execute("CREATE TABLE keyless (a INT); INSERT INTO keyless VALUES (1), (1)");
      List<Object> all =
          List.of(
              lake.db().login(),
              "--warehouse-dir",
              lake.root(),
              lake.options(),
              "--iceberg-managed");
      Ladle.run("sync", all, "--dt", Lake.day(0)).succeeded();
      lake.rename(1, "id <= 5");
      Ladle.run("sync", all, "--dt", Lake.day(1)).succeeded();
      Ladle.run("verify", all).succeeded();

      lake.assertEqual(1);
      assertThat(PyIceberg.rows(lake.root().child("dwd_keyless"), Lake.day(1), "FROM t"))
          .containsExactly("1", "1");
      assertThat(Ladle.run("status", all).succeeded().out()).contains("keyless", Lake.day(1));
      Ladle.run("sync", lake.db().login(), "--warehouse-dir", lake.root(), "--dt", Lake.day(2))
          .succeeded();
      assertThat(Ladle.run("status", lake.root()).succeeded().out()).contains(Lake.day(2));
      assertThat(Ladle.run("cat", "--table", "t", "--warehouse-dir", lake.root()).succeeded().out())
          .contains("day1");
    }
  }

  @Test
  void keysAreRenewedDuringARun() throws Exception {
    try (ManagedCatalog catalog = new ManagedCatalog(Duration.ofSeconds(6))) {
      Lake lake = lake(catalog).load("--iceberg-managed").rename(1, "id <= 7");

      lake.sync(
              1,
              "--where",
              "1 = 1",
              "--full",
              "--allow-discard",
              "--max-rows-per-second",
              12,
              "--audit",
              "off")
          .succeeded();
      lake.assertEqual(1);
    }
  }

  @Test
  void aWrongSignatureIsRefusedAndItsSecretIsNotShown() throws Exception {
    try (ManagedCatalog catalog = new ManagedCatalog(Duration.ofHours(1))) {
      Lake lake = Lake.of(Disk.LOCAL.newDirectory(temporary), 1, catalog.options("does not match"));
      assertThat(lake.sync(0).refused("The signature ***", "--iceberg-properties").err())
          .doesNotContain("does not match");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void glueKeepsTheTable(boolean managed) throws Exception {
    Location elsewhere = Disk.S3.newDirectory(temporary);
    Path properties =
        Files.write(
            temporary.resolve("glue.properties"),
            Stream.concat(
                    Servers.moto().glueProperties().entrySet().stream().map(Object::toString),
                    Stream.of("warehouse=" + elsewhere))
                .toList());
    Lake lake =
        Lake.of(
                Disk.S3.newDirectory(temporary),
                100,
                "--iceberg-glue",
                "--iceberg-properties",
                properties,
                managed ? List.of("--iceberg-managed") : List.of())
            .load();
    lake.rename(1, "id <= 5").sync(1).succeeded();
    lake.db().execute("ALTER TABLE t ADD n INT COMMENT 'new'; DELETE FROM t WHERE id = 77");
    lake.rename(2, "id = 6").sync(2, "--keep-snapshots", 2, "--verify").succeeded();
    lake.run("erase", "--where", "id = 77").succeeded();

    lake.assertEqual(2);
    assertThat(lake.metadata().get("location").getAsString())
        .contains((managed ? elsewhere : lake.root()).name());
    assertThat(lake.metadata().getAsJsonObject("refs").keySet())
        .containsExactlyInAnyOrder("main", "ladle-head", Lake.day(1), Lake.day(2));
    assertThat(Ladle.run("status", lake.root()).succeeded().out()).contains(Lake.day(2));
    new Lake(lake.db(), lake.root(), List.of()).sync(3).succeeded();
    lake.assertEqual(3);
    lake.sync(4, "--iceberg-rest", Servers.s3().catalog()).misused("each name a catalog");
  }
}
