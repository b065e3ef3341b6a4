package dev.ladle.tables.hive.metastore;

import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Problem;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.tables.Partition;
import dev.ladle.tables.hive.Catalog;
import dev.ladle.tables.hive.HivePartition;
import dev.ladle.tables.hive.HiveTable;
import dev.ladle.tables.hive.PartitionValues;
import dev.ladle.tables.hive.TableDefinition;
import dev.ladle.tables.hive.TableName;
import dev.ladle.tables.hive.TablePlanner;
import dev.ladle.tables.hive.WritePlan;
import dev.ladle.tables.iceberg.IcebergCatalog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.apache.hadoop.hive.metastore.api.AddPartitionsRequest;
import org.apache.hadoop.hive.metastore.api.AlreadyExistsException;
import org.apache.hadoop.hive.metastore.api.ClientCapabilities;
import org.apache.hadoop.hive.metastore.api.ClientCapability;
import org.apache.hadoop.hive.metastore.api.Database;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.GetTablesRequest;
import org.apache.hadoop.hive.metastore.api.InvalidOperationException;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.hadoop.hive.metastore.api.PrincipalType;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.hadoop.security.UserGroupInformation;

/** The catalog in Hive's metastore. */
public final class HiveCatalog implements Catalog, Catalog.LatestTables {
  private static final String FOLLOWS_SOURCE = "ladle.follows.source";
  private static final String LATEST_OF = "ladle.latest.of";
  private static final short ALL = -1;
  private static final int TABLES_AT_ONCE = 300;

  private final MetastoreSite site;
  private final MetastoreConnection metastore;

  private HiveCatalog(MetastoreSite site, MetastoreConnection metastore) {
    this.site = site;
    this.metastore = metastore;
  }

  /** Connects as Hadoop's current user, so load the site files and log in first. */
  public static HiveCatalog connect(MetastoreSite site) {
    MetastoreConnection metastore = new MetastoreConnection(site);
    metastore.run("open a connection", client -> {});
    return new HiveCatalog(site, metastore);
  }

  @Override
  public Optional<HiveTable> find(TableName name) {
    return fetch(name).map(ThriftTables::fromThrift);
  }

  @Override
  public Optional<HiveTable> findToRead(TableName name) {
    return fetch(name).map(ThriftTables::readable);
  }

  /** The metastore has no search by location, so this lists every table if the directory exists. */
  @Override
  public Optional<TableName> owner(Location directory) {
    try {
      if (!directory.exists()) {
        return Optional.empty();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    for (String database :
        metastore.call("list the databases", ThriftHiveMetastore.Client::get_all_databases)) {
      List<String> names =
          metastore.call(
              "list the tables of " + database, client -> client.get_all_tables(database));
      for (int from = 0; from < names.size(); from += TABLES_AT_ONCE) {
        GetTablesRequest request = new GetTablesRequest(database);
        request.setTblNames(names.subList(from, Math.min(names.size(), from + TABLES_AT_ONCE)));
        request.setCapabilities(capabilities());
        for (Table table :
            metastore.call(
                "describe the tables of " + database,
                client -> client.get_table_objects_by_name_req(request).getTables())) {
          String location = table.getSd() == null ? null : table.getSd().getLocation();
          if (location != null
              && HiveTable.overlap(location, directory)
              && !table.getParameters().containsKey(LATEST_OF)) {
            return Optional.of(new TableName(database, table.getTableName()));
          }
        }
      }
    }
    return Optional.empty();
  }

  @Override
  public Optional<String> defaultLocation(TableName name) {
    return ifPresent(
            "describe the database " + name.database(),
            client -> client.get_database(name.database()))
        .map(database -> database.getLocationUri() + "/" + name.table());
  }

  @Override
  public Optional<String> icebergLocation(TableName name) {
    return fetch(name).filter(ThriftTables::isIceberg).map(table -> table.getSd().getLocation());
  }

  @Override
  public IcebergCatalog iceberg(TableName name) {
    return new MetastoreIceberg(site, name);
  }

  @Override
  public void drop(TableName name) {
    ifPresent(
        "drop the table " + name,
        client -> {
          client.drop_table(name.database(), name.table(), true);
          return true;
        });
  }

  @Override
  public Function<TableDefinition, WritePlan> planner(TableName name) {
    Table table = fetch(name).orElse(null);
    return wanted -> table == null ? WritePlan.forNewTable(wanted) : plan(table, wanted);
  }

  private static WritePlan plan(Table table, TableDefinition wanted) {
    return TablePlanner.forExisting(
        ThriftTables.fromThrift(table),
        wanted,
        table.getParameters().containsKey(FOLLOWS_SOURCE)
            ? wanted.growth()
            : TableDefinition.Growth.FIXED);
  }

  /**
   * A change of columns also applies to every partition. The metastore creates a new table's
   * directory.
   */
  @Override
  public WritePlan prepare(TableDefinition wanted) {
    TableName name = wanted.name();
    boolean follows = wanted.growth() == TableDefinition.Growth.FOLLOW_SOURCE;
    if (fetch(name).isEmpty()) {
      Table table = ThriftTables.toThrift(WritePlan.forNewTable(wanted).table(), userName());
      if (follows) {
        table.putToParameters(FOLLOWS_SOURCE, "true");
      }
      createDatabase(name.database());
      create(name, table);
    }
    // Even a new table is read back, because the metastore may have changed it, or another run made
    // it first.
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

  @Override
  public List<List<String>> partitions(TableName name) {
    return metastore
        .call(
            "list the partitions of " + name,
            client -> client.get_partition_names(name.database(), name.table(), ALL))
        .stream()
        .map(PartitionValues::valuesOf)
        .toList();
  }

  @Override
  public Optional<HivePartition> partition(TableName name, List<String> values) {
    return fetchPartition(name, values)
        .map(partition -> ThriftTables.partition(require(name), partition.getSd()));
  }

  @Override
  public boolean register(TableName name, List<String> values, Partition data) {
    Table table = require(name);
    HiveTable described = ThriftTables.fromThrift(table);
    described.checkPartitionValues(values);
    described.checkReads(data);
    StorageDescriptor storage = table.getSd();
    storage.setLocation(HiveTable.address(data.location()));
    String purpose = "register the partition " + String.join("/", values) + " of " + name;
    var partition = fetchPartition(name, values).orElse(null);
    if (partition == null) {
      var added =
          new org.apache.hadoop.hive.metastore.api.Partition(
              values,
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

  @Override
  public void refresh(TableName name, List<String> values, Partition data) {
    var partition = fetchPartition(name, values).orElse(null);
    if (partition == null
        || ThriftTables.fromThrift(require(name)).readsOrWarns(data, Reporter.NONE)) {
      register(name, values, data);
      return;
    }
    // It keeps the format and the columns with which it was registered.
    partition.getSd().setLocation(HiveTable.address(data.location()));
    partition.setParameters(Statistics.renewed(partition.getParameters(), data));
    metastore.run(
        "alter the partition " + String.join("/", values) + " of " + name,
        client -> client.alter_partition(name.database(), name.table(), partition));
  }

  @Override
  public void registerWhole(TableName name, Partition data) {
    Table table = require(name);
    ThriftTables.fromThrift(table).checkHoldsWhole(data);
    table.getSd().setLocation(HiveTable.address(data.location()));
    table.setParameters(Statistics.renewed(table.getParameters(), data));
    metastore.run(
        "alter the table " + name,
        client -> client.alter_table(name.database(), name.table(), table));
  }

  @Override
  public void dropPartition(TableName name, List<String> values) {
    metastore.run(
        "drop the partition " + String.join("/", values) + " of " + name,
        client -> {
          try {
            client.drop_partition(name.database(), name.table(), values, false);
          } catch (NoSuchObjectException alreadyGone) {
            // The partition is already gone, which is what was asked for.
          }
        });
  }

  @Override
  public Optional<LatestTables> latestTables() {
    return Optional.of(this);
  }

  @Override
  public void pointLatest(TableName name, TableName latest, Partition data) {
    HiveTable partitioned = ThriftTables.fromThrift(require(name));
    partitioned.checkReads(data);

    Table wanted = ThriftTables.toThrift(partitioned.latestAt(latest, data.location()), userName());
    wanted.putToParameters(LATEST_OF, name.toString());
    wanted.setParameters(Statistics.renewed(wanted.getParameters(), data));
    Table table = fetchLatest(name, latest).orElse(null);
    if (table == null) {
      create(latest, wanted);
    } else if (!Statistics.describe(table.getParameters(), data)
        || !readAlike(table.getSd(), wanted.getSd())
        || !partitioned.comment().equals(table.getParameters().getOrDefault("comment", ""))) {
      table.putToParameters("comment", partitioned.comment());
      table.setSd(wanted.getSd());
      table.setParameters(Statistics.renewed(table.getParameters(), data));
      replaceLatest(latest, table, wanted);
    }
  }

  @Override
  public void checkLatest(TableName name, TableName latest) {
    fetchLatest(name, latest);
  }

  private Optional<Table> fetchLatest(TableName name, TableName latest) {
    Optional<Table> found = fetch(latest);
    if (found.isPresent() && !name.toString().equals(found.get().getParameters().get(LATEST_OF))) {
      throw latest.refusal(
          "Ladle did not make it to show the latest partition of " + name,
          Problem.HIVE_LATEST_TAKEN);
    }
    return found;
  }

  // This is claimed only so that the metastore shows such a table, which Ladle then refuses.

  private static ClientCapabilities capabilities() {
    return new ClientCapabilities(List.of(ClientCapability.INSERT_ONLY_TABLES));
  }

  private void replaceLatest(TableName name, Table altered, Table fresh) {
    metastore.run(
        "point " + name + " at the latest partition",
        client -> {
          try {
            client.alter_table(name.database(), name.table(), altered);
          } catch (InvalidOperationException incompatibleTypes) {
            // The partitioned table was created again with other types.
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

  MetastoreConnection connection() {
    return metastore;
  }

  Optional<Table> fetch(TableName name) {
    GetTableRequest request = new GetTableRequest(name.database(), name.table());
    request.setCapabilities(capabilities());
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

  private Optional<org.apache.hadoop.hive.metastore.api.Partition> fetchPartition(
      TableName name, List<String> values) {
    return ifPresent(
        "describe the partition " + String.join("/", values) + " of " + name,
        client -> client.get_partition(name.database(), name.table(), values));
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

  // The database is looked up first, because few users may even try to create one.
  void createDatabase(String name) {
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
            // Another run created it, or an earlier attempt whose answer was lost.
          }
        });
  }

  static String userName() {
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
