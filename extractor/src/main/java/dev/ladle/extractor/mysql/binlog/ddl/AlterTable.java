package dev.ladle.extractor.mysql.binlog.ddl;

import static java.util.Objects.requireNonNullElse;

import dev.ladle.common.model.LoggedTable;
import dev.ladle.extractor.log.Alteration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The clauses of one ALTER TABLE. As in the server, each names columns as they were before the
 * statement.
 */
final class AlterTable {
  private static final String OPTIONS =
      "algorithm|lock|comment|auto_increment|row_format|key_block_size|stats_\\w+|compression|encryption|page_compress\\w+|avg_row_length|(max|min)_rows|pack_keys|checksum";
  private static final String OF_PARTITIONS = "partition|partitioning|remove";

  /** {@code old} is null for a new column. */
  private record Declared(@Nullable String old, ColumnDefinition now) {}

  private final Tokens in;
  private final LoggedDdl statement;
  private final LoggedTable table;
  private final Set<String> dropped = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, String> renamed = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final List<Declared> declared = new ArrayList<>();
  private final List<List<String>> uniques = new ArrayList<>();
  private Alteration.Loss loss = Alteration.Loss.NONE;
  private @Nullable String collation;
  private boolean setsDefault;

  AlterTable(Tokens in, LoggedDdl statement, LoggedTable table) {
    this.in = in;
    this.statement = statement;
    this.table = table;
    while (!in.atEnd()) {
      clause();
      in.accept(",");
    }
  }

  private void clause() {
    if (in.accept("drop|truncate partition")) {
      loss = Alteration.Loss.SOME;
      skipRest();
    } else if (in.accept("add|coalesce|rebuild|optimize|analyze partition")) {
      skipRest();
    } else if (in.accept("add")) {
      add();
    } else if (in.accept("drop")) {
      drop();
    } else if (in.sees("modify|change")) {
      boolean renames = in.word().equals("change");
      in.accept("column");
      String old = renames ? in.name() : null;
      ColumnDefinition now = definition();
      declared.add(new Declared(existing(requireNonNullElse(old, now.name)), now));
    } else if (in.accept("rename column")) {
      String old = existing(in.name());
      in.expect("to");
      renamed.put(old, in.name());
    } else if (in.accept("alter") || in.accept("rename index|key")) {
      setsDefault = true;
      in.skipClause(OF_PARTITIONS);
    } else {
      option();
    }
  }

  private void skipRest() {
    while (!in.atEnd()) {
      in.skipOne();
    }
  }

  private ColumnDefinition definition() {
    return new ColumnDefinition(in, statement, table.trait(LoggedDdl.COLLATION));
  }

  private String existing(String name) {
    return table.find(name).orElseThrow(Tokens.NotUnderstoodException::new).name();
  }

  private void add() {
    if (in.accept("constraint") && !in.sees("unique|foreign|check|primary")) {
      in.name();
    }
    if (in.accept("unique")) {
      uniques.add(indexed(in));
      in.skipClause(OF_PARTITIONS);
    } else if (in.accept("index|key|fulltext|spatial|check|foreign")) {
      in.skipClause("cascade|set|" + OF_PARTITIONS);
    } else {
      Tokens.check(!in.sees("primary|period|system"));
      in.accept("column");
      boolean unlessThere = in.accept("if not exists");
      boolean several = in.accept("\\(");
      do {
        ColumnDefinition column = definition();
        if (!unlessThere || table.find(column.name).isEmpty()) {
          declared.add(new Declared(null, column));
        }
      } while (several && in.accept(","));
      Tokens.check(!several || in.accept("\\)"));
    }
  }

  /** Returns the columns of an index, of which only a prefix may be in it. */
  static List<String> indexed(Tokens in) {
    while (!in.accept("\\(")) {
      in.skipOne();
    }
    List<String> columns = new ArrayList<>();
    do {
      columns.add(in.name());
      in.skipClause("");
    } while (in.accept(","));
    in.expect("\\)");
    return columns;
  }

  private void drop() {
    if (in.sees("foreign|constraint")) {
      Tokens.check(table.traits() != null && table.keys().isEmpty());
    }
    if (in.accept("foreign key") || in.accept("index|key|check|constraint")) {
      in.accept("if exists");
      Tokens.check(!in.name().equalsIgnoreCase("primary"));
    } else {
      Tokens.check(!in.sees("primary|period|system"));
      in.accept("column");
      boolean ifThere = in.accept("if exists");
      String name = in.name();
      if (!ifThere || table.find(name).isPresent()) {
        dropped.add(existing(name));
      }
    }
    Tokens.check(in.atClauseEnd());
  }

  private void option() {
    in.accept("default");
    if (in.accept("character set") || in.accept("charset")) {
      in.accept("=");
      Tokens.check(!in.sees("default"));
      collation = in.word() + "_bin";
    } else if (in.accept("collate")) {
      in.accept("=");
      Tokens.check(!in.sees("default"));
      collation = in.word();
    } else if (in.accept("engine")) {
      in.accept("=");
      Tokens.check(in.word().equals("innodb"));
    } else if (!in.accept("force") && !in.accept("enable|disable keys")) {
      in.expect(OPTIONS);
      in.accept("=");
      in.next("\\w+|['\"].*");
    }
  }

  Alteration result(long order) {
    LoggedTable base =
        collation == null || table.traits() == null
            ? table
            : table.withTrait(LoggedDdl.COLLATION, collation);
    if (declared.isEmpty() && dropped.isEmpty() && renamed.isEmpty()) {
      return Alteration.keeping(order, base, uniques, loss);
    }
    Tokens.check(
        table.traits() != null && (declared.isEmpty() || (collation == null && !setsDefault)));
    Tokens.check(
        table.columns().stream().noneMatch(column -> column.is(LoggedTable.LoggedColumn.HIDDEN)));
    Map<String, String> origins = new HashMap<>();
    List<LoggedTable.LoggedColumn> columns = new ArrayList<>();
    for (LoggedTable.LoggedColumn old : table.columns()) {
      if (!dropped.contains(old.name())) {
        LoggedTable.LoggedColumn now =
            declared.stream()
                .filter(each -> old.name().equals(each.old))
                .findFirst()
                .map(each -> each.now.replacing(old))
                .orElse(old.named(renamed.getOrDefault(old.name(), old.name())));
        // A generated column may show how a value prints.
        Tokens.check(
            now.type().equals(old.type())
                || !now.type().startsWith("decimal")
                || table.columns().stream()
                    .noneMatch(column -> column.is(LoggedTable.LoggedColumn.GENERATED)));
        columns.add(now);
        origins.put(now.name(), old.name());
      }
    }
    Map<String, Alteration.Fill> fills = new HashMap<>();
    for (Declared each : declared) {
      Tokens.check(
          each.old == null || (!dropped.contains(each.old) && !renamed.containsKey(each.old)));
      place(each, columns);
      if (each.old == null) {
        each.now.fill().ifPresent(fill -> fills.put(each.now.name, fill));
      }
      if (each.now.unique) {
        uniques.add(List.of(each.now.name));
      }
    }
    Tokens.check(
        columns.stream().map(column -> column.name().toLowerCase(Locale.ROOT)).distinct().count()
            == columns.size());
    Map<String, String> names = new HashMap<>();
    origins.forEach((now, old) -> names.put(old, now));
    List<LoggedTable.ForeignKey> keys =
        table.keys().stream()
            .map(key -> key.renamed(name -> names.getOrDefault(name, name)))
            .toList();
    return new Alteration(
        order,
        new LoggedTable(
            columns,
            base.cascades(),
            base.traits(),
            keys.isEmpty() ? null : keys,
            base.ancestors()),
        origins,
        fills,
        uniques,
        loss);
  }

  private static void place(Declared each, List<LoggedTable.LoggedColumn> columns) {
    ColumnDefinition now = each.now;
    if (each.old == null || now.first || now.after != null) {
      LoggedTable.LoggedColumn column =
          each.old == null ? now.column() : columns.remove(indexOf(now.name, columns));
      columns.add(
          now.first ? 0 : now.after == null ? columns.size() : indexOf(now.after, columns) + 1,
          column);
    }
  }

  private static int indexOf(String name, List<LoggedTable.LoggedColumn> columns) {
    return IntStream.range(0, columns.size())
        .filter(i -> columns.get(i).name().equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(Tokens.NotUnderstoodException::new);
  }
}
