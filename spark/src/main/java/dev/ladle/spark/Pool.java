package dev.ladle.spark;

import dev.ladle.mysql.Database;
import dev.ladle.mysql.Login;

/** Stands for a {@link Database} in a task. Each attempt opens one connection of its own. */
record Pool(Login login) {}
