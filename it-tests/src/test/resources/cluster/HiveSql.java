import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.Driver;
import org.apache.hadoop.hive.ql.session.SessionState;

/** Runs statements in Hive's own Driver. Compiles against Hive 2.3, 3.1 and 4.0. */
public final class HiveSql {
  public static void main(String[] arguments) throws Exception {
    System.setOut(System.err);
    HiveConf conf = new HiveConf();
    SessionState.start(conf);
    // Rows as HiveServer2 gets them: the shell's tab-separated lines lose tabs and NULLs.
    conf.set("list.sink.output.formatter", "org.apache.hadoop.hive.serde2.thrift.ThriftFormatter");
    conf.setInt("list.sink.output.protocol", 8);
    SessionState.get().setIsHiveServerQuery(true);
    SqlLoop.serve(sql -> run(conf, sql));
  }

  private static List<Object[]> run(HiveConf conf, String sql) throws Exception {
    Driver driver = new Driver(conf);
    try {
      check(driver.run(sql));
      List<Object[]> rows = new ArrayList<>();
      List<Object> fetched = new ArrayList<>();
      while (driver.getResults(fetched) && !fetched.isEmpty()) {
        for (Object row : fetched) {
          rows.add(row instanceof Object[] ? (Object[]) row : new Object[] {row});
        }
        fetched.clear();
      }
      return rows;
    } finally {
      driver.close();
    }
  }

  private static void check(Object response) throws ReflectiveOperationException {
    try {
      Object error = response.getClass().getMethod("getErrorMessage").invoke(response);
      if (!response.getClass().getMethod("getResponseCode").invoke(response).equals(0)) {
        throw new IllegalStateException(String.valueOf(error));
      }
    } catch (NoSuchMethodException e) {
      // Hive 4 throws its failures instead of returning them.
    }
  }
}
