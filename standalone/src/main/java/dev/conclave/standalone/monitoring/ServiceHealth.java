package dev.conclave.standalone.monitoring;

import dev.conclave.kit.database.Database;
import dev.conclave.kit.service.HeartbeatSender;
import dev.conclave.kit.service.Service;
import java.util.ArrayList;
import java.util.List;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.dao.DataAccessException;

/** Whether one service can do its work. The other services are left out, so that their faults do not get it restarted. */
public final class ServiceHealth {
    private ServiceHealth() {}

    public static List<String> problemsOf(ConfigurableApplicationContext service) {
        String name = service.getBean(Service.class).name();
        var problems = new ArrayList<String>();
        if (!service.getBean(HeartbeatSender.class).areAcknowledged()) {
            problems.add(name + ": the broker does not take its heartbeats.");
        }
        try {
            service.getBeanProvider(Database.class)
                    .forEach(database -> database.jdbc().sql("select 1").query().singleRow());
        } catch (DataAccessException _) {
            problems.add(name + ": the database does not answer.");
        }
        return problems;
    }
}
