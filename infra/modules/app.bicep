// The Function App and its settings, none of which is a secret.
param name string
param location string
param identityId string
param clientId string
param storageEndpoints object
param packageContainer string
param busHost string
param requestQueue string
param eventsQueue string
param searchEndpoints array
param logsConnection string
param logsByIdentity bool
param subnet string
param ownSettings array

// The handler signs in to the search services as it does to storage.
var connections = {
  AzureWebJobsStorage__credential: 'managedidentity'
  AzureWebJobsStorage__clientId: clientId
  AzureWebJobsStorage__blobServiceUri: storageEndpoints.blob
  AzureWebJobsStorage__queueServiceUri: storageEndpoints.queue
  AzureWebJobsStorage__tableServiceUri: storageEndpoints.table
  ServiceBus__credential: 'managedidentity'
  ServiceBus__clientId: clientId
  ServiceBus__fullyQualifiedNamespace: busHost
  INDEXPACER_QUEUE: requestQueue
  INDEXPACER_EVENTS_QUEUE: eventsQueue
  APPLICATIONINSIGHTS_CONNECTION_STRING: logsConnection
  APPLICATIONINSIGHTS_AUTHENTICATION_STRING: logsByIdentity ? 'Authorization=AAD;ClientId=${clientId}' : ''
}
var connectionSettings = [for setting in items(connections): { name: setting.key, value: setting.value }]
var searchSettings = [
  for (endpoint, i) in searchEndpoints: { name: i == 0 ? 'SEARCH_ENDPOINT' : 'SEARCH_ENDPOINT_${i + 1}', value: endpoint }
]
var furtherSettings = [
  for pair in ownSettings: { name: trim(substring(pair, 0, indexOf(pair, '='))), value: trim(skip(pair, indexOf(pair, '=') + 1)) }
]

resource plan 'Microsoft.Web/serverfarms@2023-12-01' = {
  name: name
  location: location
  kind: 'functionapp'
  sku: { name: 'FC1', tier: 'FlexConsumption' }
  properties: { reserved: true }
}

resource site 'Microsoft.Web/sites@2023-12-01' = {
  name: name
  location: location
  kind: 'functionapp,linux'
  tags: { 'azd-service-name': 'app' }
  identity: {
    type: 'UserAssigned'
    userAssignedIdentities: { '${identityId}': {} }
  }
  properties: {
    serverFarmId: plan.id
    httpsOnly: true
    virtualNetworkSubnetId: empty(subnet) ? null : subnet
    siteConfig: {
      minTlsVersion: '1.2'
      scmMinTlsVersion: '1.2'
      appSettings: filter(concat(connectionSettings, searchSettings, furtherSettings), setting => !empty(setting.value))
    }
    functionAppConfig: {
      runtime: { name: 'custom', version: '1.0' }
      // 40 is the least that every region is known to accept.
      scaleAndConcurrency: { instanceMemoryMB: 512, maximumInstanceCount: 40 }
      deployment: {
        storage: {
          type: 'blobContainer'
          value: '${storageEndpoints.blob}${packageContainer}'
          authentication: { type: 'UserAssignedIdentity', userAssignedIdentityResourceId: identityId }
        }
      }
    }
  }

  resource noFtpPassword 'basicPublishingCredentialsPolicies' = {
    name: 'ftp'
    properties: { allow: false }
  }

  resource noDeploymentPassword 'basicPublishingCredentialsPolicies' = {
    name: 'scm'
    properties: { allow: false }
  }
}

output url string = 'https://${site.properties.defaultHostName}'
