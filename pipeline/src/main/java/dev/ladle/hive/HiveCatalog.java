package dev.ladle.hive;

import dev.ladle.partition.Published;
import dev.ladle.run.LadleException;
import dev.ladle.run.Remedy;
import dev.ladle.storage.Storage;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.hive.metastore.api.AddPartitionsRequest;
import org.apache.hadoop.hive.metastore.api.AlreadyExistsException;
import org.apache.hadoop.hive.metastore.api.ClientCapabilities;
import org.apache.hadoop.hive.metastore.api.ClientCapability;
import org.apache.hadoop.hive.metastore.api.Database;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.InvalidOperationException;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.PrincipalType;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * Creates Hive tables and points them at published data. Every method is safe to repeat, so the run
 * after a crash only has to call it again, and none deletes a file. For one thread at a time.
 */
public final class HiveCatalog implements AutoCloseable {
  private static final String FOLLOWS_SOURCE = "ladle.follows.source";
  private static final String LATEST_OF = "ladle.latest.of";
  private static final short ALL = -1;

  private final MetastoreConnection metastore;

  private HiveCatalog(MetastoreConnection metastore) {
    this.metastore = metastore;
  }

  /** Connects as Hadoop's current user, so load the site files and log in first. */
  public static HiveCatalog connect(MetastoreSite site) {
    MetastoreConnection metastore = new MetastoreConnection(site);
    metastore.run("open a connection", client -> {});
    return new HiveCatalog(metastore);
  }

  /** Looks a table up, and fails if it is of a kind that Ladle cannot write. */
  public Optional<HiveTable> find(TableName name) {
    return fetch(name).map(ThriftTables::fromThrift);
  }

  /** What {@link #prepare} would do or refuse, without changing anything. */
  public WritePlan plan(WantedTable wanted) {
    return fetch(wanted.name())
        .map(table -> plan(table, wanted))
        .orElseGet(() -> WritePlan.forNewTable(wanted));
  }

  private static WritePlan plan(Table table, WantedTable wanted) {
    return TablePlanner.forExisting(
        ThriftTables.fromThrift(table),
        wanted,
        table.getParameters().containsKey(FOLLOWS_SOURCE)
            ? wanted.growth()
            : WantedTable.Growth.FIXED);
  }

  /**
   * Creates the database and the table if absent, and adds, widens or comments on columns in the
   * table and all its partitions. The metastore makes a new table's directory.
   */
  public WritePlan prepare(WantedTable wanted) {
    TableName name = wanted.name();
    boolean follows = wanted.growth() == WantedTable.Growth.FOLLOW_SOURCE;
    if (fetch(name).isEmpty()) {
      Table table = ThriftTables.toThrift(WritePlan.forNewTable(wanted).table(), userName());
      if (follows) {
        table.putToParameters(FOLLOWS_SOURCE, "true");
      }
      createDatabase(name.database());
      create(name, table);
    }
    // Read back even a new table: the metastore may have changed it, or another run made it first.
    Table table = require(name);
    WritePlan plan = plan(table, wanted);
    boolean grows = !plan.table().equals(ThriftTables.fromThrift(table));
    if (grows) {
      if (!plan.table().comment().isEmpty()) {
        table.putToParameters("comment", plan.table().comment());
      }
      table.getSd().setCols(ThriftTables.fields(plan.table().columns()));
      // Spark prefers its own copy of the columns to Hive's.
      table.getParameters().keySet().removeIf(key -> key.startsWith("spark.sql.sources.schema"));
    }
    if (grows || (follows && !table.getParameters().containsKey(FOLLOWS_SOURCE))) {
      table.putToParameters(FOLLOWS_SOURCE, "true");
      metastore.run(
          "alter the table " + name,
          client -> client.alter_table_with_cascade(name.database(), name.table(), table, grows));
    }
    return plan;
  }

  /** Those of the partition values that the table lacks, in the order given. */
  public List<String> missingPartitions(TableName name, Collection<String> values) {
    Set<String> present =
        metastore
            .call(
                "list the partitions of " + name,
                client -> client.get_partition_names(name.database(), name.table(), ALL))
            .stream()
            .map(PartitionValues::valueOf)
            .collect(Collectors.toSet());
    return values.stream().filter(value -> !present.contains(value)).toList();
  }

  /** Where a registered partition lies, which need not be below its table. */
  public Optional<String> partitionLocation(TableName name, String value) {
    return fetchPartition(name, value).map(partition -> partition.getSd().getLocation());
  }

  /**
   * Adds a partition, or brings its location and statistics up to date. Fails if the table would
   * misread the files.
   *
   * @return false if Hive had it all already
   */
  public boolean register(TableName name, String value, Published data) {
    Table table = require(name);
    HiveTable described = ThriftTables.fromThrift(table);
    described.checkPartitionValue(value);
    described.checkReads(data);
    StorageDescriptor storage = table.getSd();
    storage.setLocation(HiveTable.address(data.location()));
    String purpose = "register the partition " + value + " of " + name;
    Partition partition = fetchPartition(name, value).orElse(null);
    if (partition == null) {
      Partition added =
          new Partition(
              List.of(value),
              name.database(),
              name.table(),
              0,
              0,
              storage,
              Statistics.renewed(Map.of(), data));
      metastore.run(
          purpose,
          client ->
              client.add_partitions_req(
                  new AddPartitionsRequest(name.database(), name.table(), List.of(added), true)));
      return true;
    }
    if (Statistics.describe(partition.getParameters(), data)
        && readAlike(partition.getSd(), storage)) {
      return false;
    }
    partition.setSd(storage);
    partition.setParameters(Statistics.renewed(partition.getParameters(), data));
    metastore.run(
        purpose, client -> client.alter_partition(name.database(), name.table(), partition));
    return true;
  }

  /** Points a table without partitions at data that is all of its rows. */
  public void registerWhole(TableName name, Published data) {
    Table table = require(name);
    HiveTable described = ThriftTables.fromThrift(table);
    if (described.partitionColumn() != null) {
      throw name.refusal(
          "it is partitioned by " + described.partitionColumn().name(),
          Remedy.firstOffered(
              "Give --hive-partition-key and --hive-partition-value", "Name another table"));
    }
    described.checkReads(data);
    table.getSd().setLocation(HiveTable.address(data.location()));
    table.setParameters(Statistics.renewed(table.getParameters(), data));
    metastore.run(
        "alter the table " + name,
        client -> client.alter_table(name.database(), name.table(), table));
  }

  /** Makes Hive forget a partition, if it knows it. */
  public void dropPartition(TableName name, String value) {
    metastore.run(
        "drop the partition " + value + " of " + name,
        client -> {
          try {
            client.drop_partition(name.database(), name.table(), List.of(value), false);
          } catch (NoSuchObjectException alreadyGone) {
            // That is the state asked for.
          }
        });
  }

  /** Makes {@link TableName#latest} an external table that shows this partition of {@code name}. */
  public void pointLatest(TableName name, Published data) {
    HiveTable partitioned = ThriftTables.fromThrift(require(name));
    partitioned.checkReads(data);
    TableName latest = name.latest();
    Table wanted = ThriftTables.toThrift(partitioned.latestAt(data.location()), userName());
    wanted.putToParameters(LATEST_OF, name.toString());
    wanted.setParameters(Statistics.renewed(wanted.getParameters(), data));
    Table table = fetchLatest(name).orElse(null);
    if (table == null) {
      create(latest, wanted);
    } else if (!Statistics.describe(table.getParameters(), data)
        || !readAlike(table.getSd(), wanted.getSd())) {
      table.setSd(wanted.getSd());
      table.setParameters(Statistics.renewed(table.getParameters(), data));
      replaceLatest(latest, table, wanted);
    }
  }

  /** Fails if {@link #pointLatest} would find another's table in its way. */
  public void checkLatest(TableName name) {
    fetchLatest(name);
  }

  private Optional<Table> fetchLatest(TableName name) {
    Optional<Table> latest = fetch(name.latest());
    if (latest.isPresent()
        && !name.toString().equals(latest.get().getParameters().get(LATEST_OF))) {
      throw name.latest()
          .refusal(
              "Ladle did not make it to show the latest partition of " + name, "Rename or drop it");
    }
    return latest;
  }

  private void replaceLatest(TableName name, Table altered, Table fresh) {
    metastore.run(
        "point " + name + " at the latest partition",
        client -> {
          try {
            client.alter_table(name.database(), name.table(), altered);
          } catch (InvalidOperationException incompatibleTypes) {
            // The table that it follows was made anew with other types.
            client.drop_table(name.database(), name.table(), false);
            client.create_table(fresh);
          }
        });
  }

  private static boolean readAlike(StorageDescriptor one, StorageDescriptor other) {
    return Objects.equals(one.getLocation(), other.getLocation())
        && one.getCols().equals(other.getCols())
        && Objects.equals(
            one.getSerdeInfo().getSerializationLib(), other.getSerdeInfo().getSerializationLib())
        && Objects.equals(one.getSerdeInfo().getParameters(), other.getSerdeInfo().getParameters());
  }

  private Optional<Table> fetch(TableName name) {
    GetTableRequest request = new GetTableRequest(name.database(), name.table());
    // Claimed only so that such a table is shown to us, and can be refused by name.
    request.setCapabilities(new ClientCapabilities(List.of(ClientCapability.INSERT_ONLY_TABLES)));
    return ifPresent(
        "describe the table " + name, client -> client.get_table_req(request).getTable());
  }

  private Table require(TableName name) {
    return fetch(name)
        .orElseThrow(
            () ->
                name.refusal(
                    "it does not exist, or was dropped during this run", "Run again to create it"));
  }

  private Optional<Partition> fetchPartition(TableName name, String value) {
    return ifPresent(
        "describe the partition " + value + " of " + name,
        client -> client.get_partition(name.database(), name.table(), List.of(value)));
  }

  private <T> Optional<T> ifPresent(String purpose, MetastoreConnection.Call<T> call) {
    return metastore.call(
        purpose,
        client -> {
          try {
            return Optional.of(call.on(client));
          } catch (NoSuchObjectException e) {
            return Optional.empty();
          }
        });
  }

  // Looked up first, because few users may even try to create a database.
  private void createDatabase(String name) {
    if (ifPresent("describe the database " + name, client -> client.get_database(name)).isEmpty()) {
      Database database = new Database(name, null, null, Map.of());
      database.setOwnerName(userName());
      database.setOwnerType(PrincipalType.USER);
      unlessPresent("create the database " + name, client -> client.create_database(database));
    }
  }

  private void create(TableName name, Table table) {
    unlessPresent("create the table " + name, client -> client.create_table(table));
  }

  private void unlessPresent(String purpose, MetastoreConnection.Action creation) {
    metastore.run(
        purpose,
        client -> {
          try {
            creation.on(client);
          } catch (AlreadyExistsException madeMeanwhile) {
            // By another run, or by an attempt whose answer was lost.
          }
        });
  }

  private static String userName() {
    try {
      return UserGroupInformation.getCurrentUser().getShortUserName();
    } catch (IOException e) {
      throw new LadleException(
          "Cannot tell who the Hadoop user is: "
              + Storage.reason(e)
              + ". Run kinit, or set HADOOP_USER_NAME.",
          e);
    }
  }

  @Override
  public void close() {
    metastore.close();
  }
}
