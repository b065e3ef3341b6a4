package dev.ladle.cli.config;

import static java.util.Objects.requireNonNull;

import dev.ladle.cli.command.Parsers;
import dev.ladle.common.run.UsageException;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Storage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.schema.CoreSchema;
import picocli.CommandLine.Model.OptionSpec;

/** Reads and checks the whole file. Every value is taken as the text that was typed. */
public record ConfigReader(Path file, Map<String, String> environment, ConfigKeys keys) {

  private static final Pattern VARIABLE = Pattern.compile("\\$(\\$?)\\{([^}]*)(}?)");
  // A file that was cut short must not copy every table without its masks.
  private static final String NO_TABLES =
      "the tables must be listed under 'tables:', as entries such as '- table: orders', or '-"
          + " table-pattern: \"*\"' for all.";

  private static final LoadSettings YAML =
      LoadSettings.builder()
          .setSchema(new CoreSchema())
          .setMaxAliasesForCollections(10_000)
          // The library copies all of an unfinished value each time that it fills its buffer.
          .setBufferSize(1 << 16)
          .build();

  public ConfigFile read() {
    Node root =
        compose()
            .orElseThrow(
                () ->
                    new UsageException(
                        file + " is empty. ladle init writes a file to start from."));
    Block top = block(root, Set.of("tables", "groups", "sources", "targets"), false);
    List<ConfigFile.Table> tables = new ArrayList<>();
    top.part("tables").ifPresent(list -> addTables(list, ConfigFile.Group.NONE, tables));
    Map<String, Map<String, Block>> named =
        Map.of("source", named(top, "sources"), "target", named(top, "targets"));
    Set<String> names = new HashSet<>();
    for (Node node :
        top.part("groups")
            .map(list -> items(list, "groups such as '- source: shop'"))
            .orElse(List.of())) {
      Block block = block(node, Set.of("name", "source", "target", "tables"), true);
      ConfigFile.Group group = group(node, block, named);
      if (!names.add(group.name())) {
        throw error(
            node,
            "another group is called "
                + Words.quoted(group.name())
                + " too. Give one of them another name.");
      }
      addTables(block.part("tables").orElseThrow(() -> error(node, NO_TABLES)), group, tables);
    }
    if (tables.isEmpty()) {
      throw error(root, NO_TABLES);
    }
    return new ConfigFile(top.options, tables);
  }

  /** A mapping of options, and of some {@code parts} that are none. */
  private record Block(Map<String, List<String>> options, Map<String, NodeTuple> parts) {
    Optional<NodeTuple> part(String key) {
      return Optional.ofNullable(parts.get(key));
    }
  }

  private Block block(Node node, Set<String> parts, boolean ofTables) {
    Map<String, NodeTuple> found = new HashMap<>();
    List<NodeTuple> settings = new ArrayList<>();
    for (NodeTuple entry : entries(node)) {
      if (!parts.contains(key(entry))) {
        settings.add(entry);
      } else if (found.put(key(entry), entry) != null) {
        throw error(entry.getKeyNode(), key(entry) + " must stand once. Join the two.");
      }
    }
    Map<String, List<String>> options = options(settings, ofTables);
    if (options.containsKey("--table") || options.containsKey(TablePatterns.OPTION)) {
      throw error(node, NO_TABLES);
    }
    return new Block(options, found);
  }

  private List<Node> items(NodeTuple list, String what) {
    if (list.getValueNode() instanceof SequenceNode items && !items.getValue().isEmpty()) {
      return items.getValue();
    }
    throw error(list.getKeyNode(), key(list) + " must stand once, over a list of " + what + ".");
  }

  private void addTables(NodeTuple list, ConfigFile.Group group, List<ConfigFile.Table> tables) {
    List<Node> entries = items(list, "entries such as '- table: orders'");
    if (tables.size() + entries.size() > ConfigLimits.MAX_TABLES) {
      throw error(
          entries.get(ConfigLimits.MAX_TABLES - tables.size()),
          "this passes the limit of "
              + Words.count(ConfigLimits.MAX_TABLES, "table")
              + ". Divide them among several files.");
    }
    entries.forEach(node -> tables.add(table(node, group)));
  }

  private Map<String, Block> named(Block top, String part) {
    Map<String, Block> blocks = new TreeMap<>();
    for (NodeTuple entry :
        top.part(part).map(all -> entries(all.getValueNode())).orElse(List.of())) {
      if (blocks.put(key(entry), block(entry.getValueNode(), Set.of(), true)) != null) {
        throw error(entry.getKeyNode(), key(entry) + " stands twice. Remove one.");
      }
    }
    return blocks;
  }

  private ConfigFile.Group group(Node node, Block own, Map<String, Map<String, Block>> named) {
    List<Map<String, List<String>>> levels = new ArrayList<>();
    for (String kind : List.of("source", "target")) {
      own.part(kind)
          .ifPresent(
              entry -> {
                String name = text(entry.getValueNode());
                Map<String, Block> blocks = requireNonNull(named.get(kind));
                Block block = blocks.get(name);
                if (block == null) {
                  throw error(
                      entry.getKeyNode(),
                      "there is no "
                          + Words.quoted(name)
                          + " under "
                          + kind
                          + "s."
                          + Parsers.nearest(name, blocks.keySet())
                              .map(near -> " The nearest is " + near + ".")
                              .orElse(" Add it there."));
                }
                levels.add(block.options);
              });
    }
    levels.add(own.options);
    String name =
        own.part("name")
            .or(() -> own.part("source"))
            .map(entry -> text(entry.getValueNode()))
            .orElse("");
    if (!name.matches("[\\p{L}\\p{M}\\p{N}_.-]+")) {
      throw error(
          node, "this group needs a source or a name, of letters, digits, '_', '.' and '-'.");
    }
    return new ConfigFile.Group(name, levels);
  }

  /** Returns the list of tables, with its place in the text. */
  SequenceNode tableList() {
    return entries(compose().orElseThrow()).stream()
        .filter(entry -> key(entry).equals("tables"))
        .map(entry -> (SequenceNode) entry.getValueNode())
        .findFirst()
        .orElseThrow();
  }

  private Optional<Node> compose() {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(ConfigLimits.MAX_BYTES + 1);
      ConfigLimits.checkLength(file, bytes);
      ConfigLimits.checkStructure(
          file, new Parse(YAML).parseInputStream(new ByteArrayInputStream(bytes)));
      return new Compose(YAML).composeInputStream(new ByteArrayInputStream(bytes));
    } catch (IOException e) {
      throw new UsageException(
          "Cannot read --config " + Storage.reason(e) + ". Name a local file.");
    } catch (MarkedYamlEngineException e) {
      // The library's own message quotes the line, which may hold a password.
      throw new UsageException(
          "%s, line %s is not valid YAML. Indent with spaces, all entries of a list alike; put a"
              + " space after each key's colon; and put single quotes around a value that holds ':"
              + " ', ' #' or a backslash, or starts with a symbol.",
          file, line(e.getProblemMark()));
    } catch (YamlEngineException e) {
      throw new UsageException(file + " is not YAML text in UTF-8. Save it as UTF-8.");
    }
  }

  private ConfigFile.Table table(Node node, ConfigFile.Group group) {
    boolean bareName = node instanceof ScalarNode name && !name.getValue().contains(":");
    Map<String, List<String>> options =
        bareName ? Map.of("--table", values(node)) : options(entries(node), true);
    List<String> name =
        Stream.of("--table", TablePatterns.OPTION)
            .flatMap(option -> options.getOrDefault(option, List.of()).stream())
            .toList();
    if (name.size() > 1) {
      throw error(node, "this entry has both table and table-pattern. Remove one.");
    }
    if (name.isEmpty()) {
      throw error(node, "this entry names no table. Start it with '- table: NAME'.");
    }
    return new ConfigFile.Table(name.get(0), line(node.getStartMark()), group, options);
  }

  private List<NodeTuple> entries(Node node) {
    if (node instanceof MappingNode mapping) {
      return mapping.getValue();
    }
    throw error(node, "expected 'key: value' lines here, with a space after each colon.");
  }

  private String key(NodeTuple entry) {
    if (entry.getKeyNode() instanceof ScalarNode key) {
      return key.getValue();
    }
    throw error(entry.getKeyNode(), "a key must be an option's name.");
  }

  private Map<String, List<String>> options(List<NodeTuple> entries, boolean inTable) {
    Map<String, List<String>> options = new LinkedHashMap<>();
    for (NodeTuple entry : entries) {
      String key = key(entry);
      OptionSpec option = at(entry, () -> keys.option(key, inTable));
      // A monitor that runs status should not need the password's variable.
      List<String> values =
          values(
              entry.getValueNode(),
              !ConfigKeys.namesTables(option) && (!keys.isUsed(option) || keys.isOptional(option)));
      if (values == null) {
        continue;
      }
      if (options.put(option.longestName(), at(entry, () -> keys.check(option, values))) != null) {
        throw error(
            entry.getKeyNode(),
            key
                + " stands twice. Remove one"
                + (inTable ? ", or start a new table with a dash." : "."));
      }
    }
    return options;
  }

  private <T> T at(NodeTuple entry, Supplier<T> check) {
    try {
      return check.get();
    } catch (UsageException e) {
      throw error(entry.getKeyNode(), String.valueOf(e.getMessage()));
    }
  }

  /**
   * Returns null for an optional value that cannot be read, since an empty one would remove a
   * stored setting.
   */
  private @Nullable List<String> values(Node node, boolean optional) {
    try {
      return values(node);
    } catch (UsageException e) {
      if (optional) {
        return null;
      }
      throw e;
    }
  }

  /** Returns nothing for an empty value, and {@code key=value} for each entry of a mapping. */
  private List<String> values(Node node) {
    if (node instanceof SequenceNode list) {
      return list.getValue().stream().map(this::text).toList();
    }
    if (node instanceof MappingNode mapping) {
      return mapping.getValue().stream()
          .map(entry -> key(entry) + "=" + text(entry.getValueNode()))
          .toList();
    }
    return node instanceof ScalarNode scalar && scalar.isPlain() && scalar.getValue().isEmpty()
        ? List.of()
        : List.of(text(node));
  }

  private String text(Node node) {
    if (!(node instanceof ScalarNode scalar)) {
      throw error(node, "expected a plain value here. Check the indentation, or put it in quotes.");
    }
    return VARIABLE
        .matcher(scalar.getValue())
        .replaceAll(
            variable -> {
              if (!variable.group(1).isEmpty()) {
                return Matcher.quoteReplacement(variable.group().substring(1));
              }
              if (variable.group(3).isEmpty() || !variable.group(2).matches("\\w+")) {
                throw error(
                    node,
                    "a variable must be written as ${NAME}. For the characters themselves, write"
                        + " $${.");
              }
              String value = environment.get(variable.group(2));
              if (value == null) {
                throw error(
                    node,
                    "the environment has no variable "
                        + variable.group(2)
                        + ". Set it; cron does not read your profile.");
              }
              return Matcher.quoteReplacement(value);
            });
  }

  static int line(Optional<Mark> mark) {
    return mark.map(Mark::getLine).orElse(0) + 1;
  }

  private UsageException error(Node node, String problem) {
    return new UsageException(file + ", line " + line(node.getStartMark()) + ": " + problem);
  }
}
