package expr

import (
	"maps"
	"slices"

	"cel.dev/cel-go/common/types"
)

// The parts of a skill whose members are known have types, so that a misspelt one is an error when the charter loads.
var (
	skillType    = types.NewObjectType("Skill")
	manifestType = types.NewObjectType("Manifest")
	traceType    = types.NewObjectType("Trace")
	callType     = types.NewObjectType("Call")
	openType     = types.NewMapType(types.StringType, types.DynType)
	edgesType    = types.NewListType(openType)
)

var fields = func() map[string]map[string]*types.Type {
	text, texts, list := types.StringType, types.NewListType(types.StringType), types.NewListType(types.DynType)
	return map[string]map[string]*types.Type{
		skillType.TypeName(): {
			"bundle_version": text, "bundle_id": text, "skill_id": text, "skill_version": types.IntType,
			"created_at": text, "workbench_version": text,
			"manifest": manifestType, "interaction_trace": traceType, "proof": openType, "evidence": openType,
			"content_hash": text,
		},
		callType.TypeName(): {
			"tool": text, "args": types.DynType, "text": text, "result": types.DynType, "failed": types.BoolType,
			"server": text, "said": text, "together": types.IntType, "turn": types.IntType,
		},
		traceType.TypeName(): {"trace_id": text, "edges": edgesType},
		manifestType.TypeName(): {
			"schema": text, "skill_id": text, "name": text, "slug": text, "description": text,
			"version": types.IntType, "derived_from_trace_id": text,
			"body_choice": text, "inputs": list, "outputs": list, "preconditions": texts,
			"binding": text, "validated_against": list,
			"regression_probes": list, "fallback_behavior": text, "capabilities_required": texts, "delegatic_policy_id": text,
			"created_at": text, "updated_at": text,
		},
	}
}()

// A provider declares those types to the checker. At run time they are plain maps.
type provider struct{ types.Provider }

func (p provider) FindStructType(name string) (*types.Type, bool) {
	if fields[name] != nil {
		return types.NewTypeTypeWithParam(types.NewObjectType(name)), true
	}
	return p.Provider.FindStructType(name)
}

func (p provider) FindStructFieldNames(name string) ([]string, bool) {
	return slices.Sorted(maps.Keys(fields[name])), fields[name] != nil
}

func (p provider) FindStructFieldType(name, field string) (*types.FieldType, bool) {
	fieldType, known := fields[name][field]
	return &types.FieldType{Type: fieldType}, known
}
