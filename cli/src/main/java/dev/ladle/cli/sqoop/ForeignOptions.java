package dev.ladle.cli.sqoop;

import dev.ladle.common.run.UsageException;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Sqoop's options that Ladle has no use for, or does not offer. */
public final class ForeignOptions {
  /** These are not needed, and take no value. */
  private static final Set<String> FLAGS =
      Set.of(
          "--direct",
          "--skip-dist-cache",
          "--throw-on-error",
          "--relaxed-isolation",
          "--autoreset-to-one-mapper");

  /** These are not needed, and take a value. */
  private static final Set<String> SETTINGS =
      Set.of(
          "--bindir",
          "--outdir",
          "--class-name",
          "--package-name",
          "--jar-file",
          "--escape-mapping-column-names",
          "--driver",
          "--connection-manager",
          "--fetch-size",
          "--direct-split-size",
          "--inline-lob-limit",
          "--metadata-transaction-isolation-level",
          "--oracle-escaping-disabled",
          "--mapreduce-job-name",
          "--temporary-rootdir",
          "--hadoop-home",
          "--hadoop-mapred-home",
          "--hive-home",
          "--hcatalog-home",
          "--validator",
          "--validation-threshold",
          "--validation-failurehandler",
          "-libjars",
          "-jt",
          "-files",
          "-archives");

  private static final Map<String, String> REFUSALS =
      Map.of(
          "--as-sequencefile",
              "writes no sequence files, since only a generated class can read them. Use"
                  + " --as-parquetfile",
          "--((drop-and-)?create-)?hcatalog-[a-z-]+",
              "takes HCatalog's options in import, and those that name a table in export. Leave it"
                  + " out",
          "--(hbase-[a-z-]+|column-family)",
              "does not write to HBase. Import to --target-dir, and load those files with HBase's"
                  + " ImportTsv",
          "--accumulo-[a-z-]+",
              "does not write to Accumulo. Import to --target-dir, and load those files from"
                  + " there");

  private ForeignOptions() {}

  public static Set<String> unneeded() {
    return Stream.concat(FLAGS.stream(), SETTINGS.stream()).collect(Collectors.toUnmodifiableSet());
  }

  static boolean isUnneeded(String name) {
    return FLAGS.contains(name) || SETTINGS.contains(name);
  }

  static boolean namesAvro(String name) {
    return Set.of("--class-name", "--package-name", "--outdir").contains(name);
  }

  static boolean takesValue(String name) {
    return SETTINGS.contains(name);
  }

  static void refuseIfNotOffered(String name) {
    REFUSALS.forEach(
        (pattern, refusal) -> {
          if (name.matches(pattern)) {
            throw new UsageException(name + " is not offered: Ladle " + refusal + ".");
          }
        });
  }
}
