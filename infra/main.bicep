// indexpacer in a resource group of its own, attached to existing search services.
// Lists are text with commas, so that azd and every shell can pass them.
targetScope = 'subscription'

@description('Names this deployment. Its resource group is indexpacer-<name>.')
@minLength(1)
@maxLength(64)
param name string = 'main'

@description('A region that has Flex Consumption, best the search service\'s.')
param location string = deployment().location

@description('The resource IDs of the search services to pace, with commas. The first is the default.')
@minLength(100) // any ID is longer, so a bare name or URL is refused up front
param searchServices string

@description('Who gets alerts: e-mail addresses or resource IDs of action groups, with commas.')
@minLength(1)
param alertTo string

@description('The object IDs of the identities that may send to the request queue, with commas.')
param senders string = ''

@description('The object IDs of the identities that read indexpacer\'s events, with commas. With none, no events are published.')
param eventReaders string = ''

@description('The resource ID of a storage account whose blob events become requests.')
param blobAccount string = ''

@description('The name of that account\'s Event Grid system topic, if it has one already. It needs a system-assigned identity.')
param blobTopic string = ''

@description('The resource ID of a subnet, delegated to Microsoft.App/environments, that reaches the search services\' private endpoints.')
param subnet string = ''

@description('The app\'s role on each search service: Search Service Contributor without keys and deletion (limited), all of it (contributor), or only reading and running, which may be refused the budget (custom).')
@allowed(['limited', 'contributor', 'custom'])
param searchRole string = 'limited'

@description('Further app settings, as NAME=VALUE with commas. A deployment removes any that were set by hand.')
param settings string = ''

var roles = loadJsonContent('roles.json')
var suffix = uniqueString(subscription().id, toLower(name))
var baseName = 'indexpacer-${suffix}'

// union drops what is given twice.
var searchIds = union(filter(split(toLower(replace(searchServices, ' ', '')), ','), id => !empty(id)), [])
var senderIds = union(filter(split(toLower(replace(senders, ' ', '')), ','), id => !empty(id)), [])
var readerIds = union(filter(split(toLower(replace(eventReaders, ' ', '')), ','), id => !empty(id)), [])
var receivers = union(filter(split(toLower(replace(alertTo, ' ', '')), ','), to => !empty(to)), [])

var searchNames = map(searchIds, id => split(id, '/')[8])
var searchDomains = {
  AzureCloud: 'search.windows.net'
  AzureUSGovernment: 'search.azure.us'
  AzureChinaCloud: 'search.azure.cn'
}
var searchEndpoints = map(searchNames, service => 'https://${service}.${searchDomains[environment().name]}')

// The host's logger asks for the public cloud's audience everywhere, so elsewhere
// its lines would be refused (microsoft/ApplicationInsights-dotnet#2962).
var logsByIdentity = environment().name == 'AzureCloud'

var requestQueue = 'indexer-requests'
var eventsQueue = empty(readerIds) ? '' : 'indexer-events'

resource group 'Microsoft.Resources/resourceGroups@2022-09-01' = {
  name: 'indexpacer-${name}'
  location: location
  tags: { 'azd-env-name': name }
}

module identity 'modules/identity.bicep' = {
  name: 'identity'
  scope: group
  params: { name: baseName, location: location }
}

module storage 'modules/storage.bicep' = {
  name: 'storage'
  scope: group
  params: { name: 'indexpacer${suffix}', location: location, appPrincipalId: identity.outputs.principalId }
}

module bus 'modules/bus.bicep' = {
  name: 'bus'
  scope: group
  params: {
    name: baseName
    location: location
    requestQueue: requestQueue
    eventsQueue: eventsQueue
    appPrincipalId: identity.outputs.principalId
  }
}

module senderAccess 'modules/queue-access.bicep' = [
  for sender in senderIds: {
    name: 'sender-${sender}'
    scope: group
    params: { namespace: bus.outputs.name, queue: requestQueue, role: roles.busSender, principalId: sender }
  }
]

module readerAccess 'modules/queue-access.bicep' = [
  for reader in readerIds: {
    name: 'reader-${reader}'
    scope: group
    params: { namespace: bus.outputs.name, queue: eventsQueue, role: roles.busReceiver, principalId: reader }
  }
]

module searchAccess 'modules/search-access.bicep' = [
  for id in searchIds: {
    name: '${baseName}-${uniqueString(id)}'
    scope: resourceGroup(split(id, '/')[2], split(id, '/')[4])
    params: { service: split(id, '/')[8], searchRole: searchRole, appPrincipalId: identity.outputs.principalId }
  }
]

module logs 'modules/logs.bicep' = {
  name: 'logs'
  scope: group
  params: { name: baseName, location: location, byIdentity: logsByIdentity, appPrincipalId: identity.outputs.principalId }
}

module app 'modules/app.bicep' = {
  name: 'app'
  scope: group
  params: {
    name: baseName
    location: location
    identityId: identity.outputs.id
    clientId: identity.outputs.clientId
    storageEndpoints: storage.outputs.endpoints
    packageContainer: storage.outputs.packageContainer
    busHost: bus.outputs.host
    requestQueue: requestQueue
    eventsQueue: eventsQueue
    searchEndpoints: searchEndpoints
    logsConnection: logs.outputs.connection
    logsByIdentity: logsByIdentity
    subnet: subnet
    ownSettings: filter(split(settings, ','), pair => !empty(trim(pair)))
  }
}

module runbook 'modules/runbook.bicep' = {
  name: 'runbook'
  scope: group
  params: { location: location, logsId: logs.outputs.id }
}

module alerts 'modules/alerts.bicep' = {
  name: 'alerts'
  scope: group
  params: {
    location: location
    logsId: logs.outputs.id
    busId: bus.outputs.id
    requestQueue: requestQueue
    services: searchNames
    receivers: receivers
    runbook: runbook.outputs.url
  }
}

module blobEvents 'modules/blob-events.bicep' = if (!empty(blobAccount)) {
  name: 'blob-events'
  scope: group
  params: { name: baseName, accountId: blobAccount, existingTopic: blobTopic, namespace: bus.outputs.name, queue: requestQueue }
}

output AZURE_RESOURCE_GROUP string = group.name
output APP_NAME string = baseName
output INDEXPACER_URL string = app.outputs.url
output DASHBOARD_URL string = '${app.outputs.url}/api/dashboard'
output BUS_NAMESPACE string = bus.outputs.host
