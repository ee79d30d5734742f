// The app's role on one search service. Nothing else there is touched.
param service string
param searchRole string
param appPrincipalId string

var roles = loadJsonContent('../roles.json')
var on = 'Microsoft.Search/searchServices'

// No published action names the service's statistics, where the budget is, and Microsoft denies
// them to Reader. So limited takes away from a role that has them, while custom may lack them.
var ownRoles = {
  limited: {
    name: 'indexpacer-limited'
    description: 'Search Service Contributor without keys, deletion, or edits to indexes, aliases, data sources, skillsets, synonym maps, knowledge sources and knowledge bases.'
    actions: ['${on}/*']
    notActions: [
      '${on}/delete'
      '${on}/*/delete'
      '${on}/listAdminKeys/action'
      '${on}/regenerateAdminKey/action'
      '${on}/listQueryKeys/action'
      '${on}/createQueryKey/action'
      '${on}/indexes/write'
      '${on}/aliases/write'
      '${on}/dataSources/write'
      '${on}/skillsets/write'
      '${on}/synonymMaps/write'
      '${on}/knowledgeSources/write' // one makes an index, a data source and a skillset
      '${on}/knowledgeBases/write'
      '${on}/debugSessions/*'
    ]
  }
  custom: {
    name: 'indexpacer'
    description: 'Reads statistics and definitions, and runs indexers. It has no keys, and can neither query nor delete.'
    // Azure has no narrower action for running an indexer.
    actions: ['${on}/read', '${on}/*/read', '${on}/indexers/write']
    notActions: []
  }
}
var builtIn = searchRole == 'contributor'
var own = ownRoles[builtIn ? 'limited' : searchRole] // validated even when left out

resource search 'Microsoft.Search/searchServices@2023-11-01' existing = {
  name: service
}

resource definition 'Microsoft.Authorization/roleDefinitions@2022-04-01' = if (!builtIn) {
  name: guid(search.id, own.name)
  properties: {
    // A role's name must be unique in the tenant.
    roleName: '${own.name} on ${service} (${uniqueString(search.id)})'
    description: own.description
    type: 'CustomRole'
    assignableScopes: [resourceGroup().id]
    permissions: [{ actions: own.actions, notActions: own.notActions }]
  }
}

var role = builtIn ? roles.searchContributor : definition.name

resource access 'Microsoft.Authorization/roleAssignments@2022-04-01' = {
  name: guid(search.id, appPrincipalId, role)
  scope: search
  properties: {
    roleDefinitionId: subscriptionResourceId('Microsoft.Authorization/roleDefinitions', role)
    principalId: appPrincipalId
    principalType: 'ServicePrincipal'
  }
}
