package dev.ladle.cli.sync;

import dev.ladle.cli.command.Values;
import dev.ladle.common.rows.MaskKey;
import dev.ladle.common.run.Glob;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.storage.Storage;
import dev.ladle.pipeline.source.ColumnRequest;
import dev.ladle.tables.manifest.ColumnChoices;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Which columns are copied, and what is done to them. */
final class ColumnOptions {
  private enum NewColumns {
    ADD,
    IGNORE
  }

  @Option(names = "--columns", paramLabel = "COLS", description = "The columns to copy (all).")
  private @Nullable String columns;

  @Option(
      names = "--exclude-columns",
      paramLabel = "COLS",
      description = "Columns to leave out, by name or as in 'tmp_*'.")
  private List<String> excluded = new ArrayList<>();

  @Option(
      names = "--new-columns",
      paramLabel = "HOW",
      description = "A column that the source gains: add (the default) or ignore.")
  private NewColumns newColumns = NewColumns.ADD;

  @Option(
      names = "--mask",
      paramLabel = "COL=MASK",
      description = "Store a column as hash, null or last4. clear says that it needs no mask.")
  private List<String> masks = new ArrayList<>();

  @Mixin private MaskKeyOption key = new MaskKeyOption();

  @Option(
      names = "--rename-column",
      paramLabel = "OLD=NEW",
      description = "Store a column under another name.")
  private List<String> renamed = new ArrayList<>();

  @Option(
      names = "--add-column",
      paramLabel = "NAME=SQL",
      description = "Add a constant, or an expression that the source computes.")
  private List<String> added = new ArrayList<>();

  ColumnRequest request(Storage storage) {
    Map<String, String> kinds = listed(masks, "--mask");
    kinds.replaceAll((column, kind) -> kind.toLowerCase(Locale.ROOT));
    for (String column :
        kinds.keySet().stream().filter(name -> "clear".equals(kinds.get(name))).toList()) {
      kinds.remove(column);
      if (kinds.keySet().stream().anyMatch(pattern -> Glob.matches(pattern, column))) {
        throw new UsageException(
            "--mask leaves %s clear, and has a pattern that masks it. Narrow the pattern.", column);
      }
    }
    MaskKey secret = kinds.containsValue("hash") ? key.read(storage) : null;
    if (kinds.containsValue("hash") && secret == null) {
      throw new UsageException(
          "--mask COL=hash needs --mask-key-file. Make one with: openssl rand -hex 32 > mask.key");
    }
    Map<String, String> expressions = Values.pairs(added, "--add-column");
    if (expressions.values().stream().anyMatch(String::isBlank)) {
      throw new UsageException("--add-column has no SQL after its =. Write it as in region='eu'.");
    }
    return new ColumnRequest(
        Values.names(columns),
        new ColumnChoices(
            excluded.stream()
                .flatMap(list -> Values.names(list).stream())
                .filter(name -> !name.isEmpty())
                .toList(),
            newColumns == NewColumns.IGNORE,
            kinds,
            secret == null ? null : secret.fingerprint(),
            listed(renamed, "--rename-column"),
            expressions),
        secret,
        null);
  }

  private static Map<String, String> listed(List<String> typed, String option) {
    Map<String, String> pairs =
        new TreeMap<>(
            Values.pairs(
                typed.stream().flatMap(list -> Stream.of(list.split(",", -1))).toList(), option));
    pairs.replaceAll((column, value) -> value.strip());
    if (pairs.containsValue("")) {
      throw new UsageException("%s has nothing after an =. Write COL=VALUE.", option);
    }
    return pairs;
  }

  @Nullable MaskKey key(Storage storage) {
    return key.read(storage);
  }
}
