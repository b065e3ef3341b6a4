import org.apache.hadoop.hive.metastore.HiveMetaStore;

/** Hive 4's metastore on the given port. */
public final class Metastore4 {
  public static void main(String[] arguments) throws Throwable {
    Lifeline.hold();
    HiveMetaStore.main(new String[] {"-p", arguments[0]});
  }
}
