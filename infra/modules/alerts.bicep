// Who is told, and of what. Each alert's name is its heading in docs/alerts.md.
param location string
param logsId string
param busId string
param requestQueue string
param services array
param receivers array
param runbook string

var addresses = filter(receivers, to => !startsWith(to, '/'))
var groupIds = concat(filter(receivers, to => startsWith(to, '/')), empty(addresses) ? [] : [mail.id])

// Azure bills by the rule, so the alerts of one severity share one. Each query gives a
// row of alert and service for each trouble, and each row fires and resolves by itself.
var logRules = [
  {
    name: 'urgent'
    severity: 1
    window: 'PT15M'
    alerts: [
      {
        name: 'no-heartbeat'
        advice: 'The sample function has not run for 15 minutes, so waiting work may not start. Run "indexpacer doctor". If the app does not answer, check that it is started and has a package. No request is lost meanwhile.'
        query: replace(loadTextContent('../alerts/no-heartbeat.kql'), '<services>', join(services, ','))
      }
      {
        name: 'budget-unreadable'
        advice: 'The runtime budget can\'t be read, so no run starts. Run "indexpacer doctor" for the search service\'s answer and its fix.'
        query: loadTextContent('../alerts/budget-unreadable.kql')
      }
      {
        name: 'budget-exhausted'
        advice: 'The quota is spent, and all indexers fail until 00:00 UTC. Run "indexpacer status" to see who spent it. Requests go on after the reset.'
        query: loadTextContent('../alerts/budget-exhausted.kql')
      }
    ]
  }
  {
    name: 'warning'
    severity: 2
    window: 'P2D' // the most that a rule can see; a query narrows it with ago()
    alerts: [
      {
        name: 'outside-runs'
        advice: 'Runs that indexpacer did not start are on course to exhaust the quota. Replace the named indexers\' schedules with "indexpacer adopt NAME".'
        query: loadTextContent('../alerts/outside-runs.kql')
      }
      {
        name: 'overdue-requests'
        advice: 'Requests have waited past their longest wait. Run "indexpacer status" to see what waits and why.'
        query: loadTextContent('../alerts/overdue-requests.kql')
      }
      {
        name: 'failed-requests'
        advice: 'Requests have failed, or messages were rejected. Run "indexpacer failed" for each cause.'
        query: loadTextContent('../alerts/failed-requests.kql')
      }
      {
        name: 'growing-backlog'
        advice: 'The backlog has not drained for two days, and is growing. Unless a backfill explains it, find the biggest consumers with "indexpacer usage".'
        query: loadTextContent('../alerts/growing-backlog.kql')
      }
    ]
  }
]

// These come from Service Bus itself, so they fire even if the app is down.
var queueAlerts = [
  {
    name: 'dead-letters'
    advice: 'Dead letters have lain in the request queue for 30 minutes. Run "indexpacer doctor" and fix what it finds; the app then takes them in. Do not delete them: they are requests.'
    conditions: [{ metric: 'DeadletteredMessages', of: 'Minimum', is: 'GreaterThan', than: 0 }]
  }
  {
    name: 'unread-queue'
    advice: 'Requests lie in the queue, and none has been read for 30 minutes. Run "indexpacer doctor", and check that the dispatch function is enabled. If the roles are new, restart the app.'
    conditions: [
      { metric: 'ActiveMessages', of: 'Minimum', is: 'GreaterThan', than: 0 }
      { metric: 'OutgoingMessages', of: 'Total', is: 'LessThan', than: 1 }
    ]
  }
]

resource mail 'Microsoft.Insights/actionGroups@2023-01-01' = if (!empty(addresses)) {
  name: 'indexpacer'
  location: 'global'
  properties: {
    enabled: true
    groupShortName: 'indexpacer'
    emailReceivers: [
      for (address, i) in addresses: { name: 'mail-${i + 1}', emailAddress: address, useCommonAlertSchema: true }
    ]
  }
}

resource onTheLog 'Microsoft.Insights/scheduledQueryRules@2022-06-15' = [
  for rule in logRules: {
    name: 'indexpacer-${rule.name}'
    location: location
    properties: {
      description: 'The dimension "alert" says which of these it is. ${join(map(rule.alerts, alert => '[${alert.name}] ${alert.advice}'), ' ')} More at ${runbook}'
      severity: rule.severity
      enabled: true
      autoMitigate: true // one page when it begins, and one when it ends
      skipQueryValidation: true // a new workspace has no traces table yet
      scopes: [logsId]
      evaluationFrequency: 'PT15M' // more often costs two to six times as much
      windowSize: rule.window
      criteria: {
        allOf: [
          {
            query: '${loadTextContent('../alerts/lines.kql')}union ${join(map(rule.alerts, alert => '(${alert.query})'), ', ')}'
            dimensions: map(['alert', 'service'], column => { name: column, operator: 'Include', values: ['*'] })
            timeAggregation: 'Count'
            operator: 'GreaterThan'
            threshold: 0
            failingPeriods: { numberOfEvaluationPeriods: 1, minFailingPeriodsToAlert: 1 }
          }
        ]
      }
      actions: { actionGroups: groupIds }
    }
  }
]

resource onTheQueue 'Microsoft.Insights/metricAlerts@2018-03-01' = [
  for alert in queueAlerts: {
    name: 'indexpacer-${alert.name}'
    location: 'global'
    properties: {
      description: 'Alert [${alert.name}] ${alert.advice} More at ${runbook}'
      severity: 1
      enabled: true
      autoMitigate: true
      scopes: [busId]
      evaluationFrequency: 'PT5M'
      windowSize: 'PT30M'
      criteria: {
        'odata.type': 'Microsoft.Azure.Monitor.SingleResourceMultipleMetricCriteria'
        allOf: map(alert.conditions, condition => {
          criterionType: 'StaticThresholdCriterion'
          name: condition.metric
          metricName: condition.metric
          dimensions: [{ name: 'EntityName', operator: 'Include', values: [requestQueue] }]
          timeAggregation: condition.of
          operator: condition.is
          threshold: condition.than
        })
      }
      actions: map(groupIds, id => { actionGroupId: id })
    }
  }
]
