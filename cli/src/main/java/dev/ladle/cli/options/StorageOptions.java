package dev.ladle.cli.options;

import dev.ladle.cli.command.CommandContext;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.storage.Keytab;
import dev.ladle.common.storage.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How to reach the file systems, beyond what the cluster's site files say. */
public final class StorageOptions {
  private static final Pattern STEERS_MAPREDUCE =
      Pattern.compile("(mapred|mapreduce|yarn|tez|oraoop|sqoop|org\\.apache\\.sqoop)\\..*");

  @Option(names = "-D", order = 900, paramLabel = "KEY=VALUE", description = "A Hadoop setting.")
  private Map<String, String> settings = new LinkedHashMap<>();

  @Option(
      names = {"-conf", "--conf-file"},
      order = 901,
      paramLabel = "FILE",
      description = "A further Hadoop site file.")
  private List<Path> siteFiles = new ArrayList<>();

  @Option(
      names = {"-fs", "--fs"},
      order = 902,
      paramLabel = "URI",
      description = "The default file system.")
  private @Nullable String defaultFileSystem;

  @Option(
      names = "--principal",
      order = 903,
      paramLabel = "NAME",
      description = "The Kerberos principal to log in as, in place of kinit's ticket.")
  private @Nullable String principal;

  @Option(
      names = "--keytab",
      order = 904,
      paramLabel = "FILE",
      description = "Its keytab. The login is renewed for as long as the run lasts.")
  private @Nullable Path keytab;

  private final Set<String> used = new HashSet<>();

  /** Returns the first of these {@code -D} settings that is given, which a command then acts on. */
  public @Nullable String use(String... names) {
    used.addAll(List.of(names));
    return Stream.of(names)
        .map(settings::get)
        .filter(Objects::nonNull)
        .map(String::strip)
        .findFirst()
        .orElse(null);
  }

  public Storage open(CommandContext context) throws IOException {
    if ((principal == null) != (keytab == null)) {
      throw new UsageException(
          "--principal and --keytab go together. Give both, or run kinit and give neither.");
    }
    Map<String, String> hadoop = new LinkedHashMap<>(settings);
    hadoop.keySet().removeAll(used);
    List<String> unneeded =
        hadoop.keySet().stream().filter(STEERS_MAPREDUCE.asMatchPredicate()).toList();
    if (!unneeded.isEmpty()) {
      context
          .reporter()
          .notice(
              "Not needed, since Ladle runs no MapReduce job: -D "
                  + String.join(", -D ", unneeded)
                  + ".");
      unneeded.forEach(hadoop::remove);
    }
    if (defaultFileSystem != null) {
      hadoop.put(
          "fs.defaultFS", defaultFileSystem.equals("local") ? "file:///" : defaultFileSystem);
    }
    Storage storage =
        new Storage(context.environment(), siteFiles, hadoop)
            .mounting(context.host().fileSystems());
    if (principal != null && keytab != null) {
      storage.logIn(new Keytab(principal, keytab.toAbsolutePath()));
    }
    return storage;
  }
}
