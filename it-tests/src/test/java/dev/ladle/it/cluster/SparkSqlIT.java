package dev.ladle.it.cluster;

import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneId;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Spark SQL shows the values that MySQL holds, through the tables that sync keeps. */
class SparkSqlIT {
  @AutoClose private static Metastore metastore;

  @TempDir Path files;

  @BeforeAll
  static void start() throws IOException {
    metastore = Metastore.start(HiveVersion.HIVE_2_3);
  }

  @ParameterizedTest
  @EnumSource(SparkVersion.class)
  void selectsEveryTypeInEitherZone(SparkVersion version) throws Exception {
    ZoneId china = ZoneId.of("Asia/Shanghai");
    ZoneId greenwich = ZoneId.of("UTC");
    try (SqlSession shanghai = SqlSession.spark(version, metastore, china);
        SqlSession utc = SqlSession.spark(version, metastore, greenwich)) {
      EveryType.create(china).assertSelected(metastore, china, shanghai, utc, files);
      EveryType.create(greenwich).assertSelected(metastore, greenwich, utc, shanghai, files);
    }
  }
}
